"""Making, checking and copying a campaign as a whole."""

from typing import TYPE_CHECKING

from tracker.campaign.rooms import on_first_use

if TYPE_CHECKING:
    from tracker.campaign.upkeep import copying, creating, opening, restoring, seating, verifying
else:
    __getattr__ = on_first_use(__name__)
