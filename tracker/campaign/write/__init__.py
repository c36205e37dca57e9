"""Commands that record. Each drafts its events, works out their effects, and then writes them all."""

from typing import TYPE_CHECKING

from tracker.campaign.rooms import on_first_use

if TYPE_CHECKING:
    from tracker.campaign.write import (
        amending,
        calendars,
        characters,
        disputing,
        effects,
        groups,
        recording,
        recurring,
        retiming,
        running,
        turns,
        undoing,
    )
else:
    __getattr__ = on_first_use(__name__)
