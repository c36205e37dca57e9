"""Questions put to a campaign, and the GM's and the players' views of the answers."""

from typing import TYPE_CHECKING

from tracker.campaign.rooms import on_first_use

if TYPE_CHECKING:
    from tracker.campaign.read import (
        audit,
        battles,
        chronicle,
        disputes,
        explaining,
        players,
        recap,
        repeats,
        replaying,
        searching,
        sessions,
        standing,
        stats,
        who,
    )
else:
    __getattr__ = on_first_use(__name__)
