"""An event-sourced campaign tracker for tabletop games. docs/api.md describes `Campaign`."""

from tracker.errors import Refusal

# SQLAlchemy takes longer to import than any command takes to run, and `--help` has no use for it.
lazy from tracker.campaign.api import Campaign

__all__ = ["Campaign", "Refusal"]
