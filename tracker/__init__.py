"""An event-sourced campaign tracker for tabletop games. docs/api.md describes `Campaign`."""

from typing import TYPE_CHECKING, Any

from tracker.errors import Refusal

if TYPE_CHECKING:
    from tracker.campaign.api import Campaign

__all__ = ["Campaign", "Refusal"]


def __getattr__(name: str) -> Any:
    # SQLAlchemy takes longer to import than any command takes to run, and `--help` has no use for it.
    if name == "Campaign":
        from tracker.campaign.api import Campaign

        return Campaign
    raise AttributeError(name)
