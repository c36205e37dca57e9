"""A campaign from an earlier release goes by the latest edition of its rules from its next command on."""

from msgspec.structs import replace

from tracker.campaign.state.timeline import Timeline
from tracker.history.record import Entry, at_slot, in_order, place, slot_of
from tracker.rules.events import EditionBegun


def is_behind(timeline: Timeline) -> bool:
    return timeline.shared.edition_of(timeline.upto)[0] < timeline.system.game.edition


def assumed(timeline: Timeline) -> Timeline:
    """For a forecast: as the next command will find it."""
    if not is_behind(timeline):
        return timeline
    number, event = timeline.upto + 1, EditionBegun(timeline.system.game.edition)
    entry = Entry(*at_slot(slot_of(timeline.now), place("", number)), number, number, event)
    return replace(timeline, settings=in_order([*timeline.settings, entry]))
