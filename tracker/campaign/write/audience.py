"""`--private WHO`: the characters whose seats see a secret event."""

from tracker.campaign.options import Who
from tracker.campaign.read.selection import Chooser, words
from tracker.campaign.read.view import View
from tracker.campaign.write.draft import Draft
from tracker.errors import Forbidden, Refusal
from tracker.history.told import Audience
from tracker.rules.events import CharacterAdded
from tracker.rules.words import listed


def named(view: View, who: Who, plays: Audience | None = None) -> Audience:
    """By today's names and groups, wherever the event is placed. A player gives `plays`, and may name no others."""
    if not words(who):
        raise Refusal("--private names nobody.", "Name a character, or use --secret to hide it from every player.")
    members = [one.member for one in Chooser(view, view.timeline.now).choose(who, with_away=False)]
    if npcs := [member.name for member in members if member.npc]:
        raise Refusal(f"No seat can play {listed(npcs)}, as an NPC has no player.", "Give --private player characters.")
    if plays is not None and (others := [member.name for member in members if member.who not in plays]):
        raise Forbidden(f"You do not play {listed(others)}.", "Give --private your own character, and the GM sees it.")
    return tuple(sorted(member.who for member in members))


def mind_npcs(draft: Draft) -> None:
    """An NPC's events are in no seat's view, so the GM must not believe that one was shown."""
    private = [
        record for record in draft.records if record.who and record.audience and not draft.events[record.id].quiet
    ]
    names = [member.name for member in draft.timeline.cache.members({r.who for r in private}) if member.npc]
    added = (draft.events[record.id] for record in private if record.id == record.who)
    if names := names + [event.name for event in added if isinstance(event, CharacterAdded) and event.npc]:
        draft.notices.append(f"No seat sees what happens to an NPC ({listed(names)}). A private `note` can tell of it.")
