"""No two characters share a name at any game time."""

from collections.abc import Callable, Iterator, Mapping

from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.draft import Draft
from tracker.campaign.write.effects import Folded
from tracker.errors import Refusal
from tracker.history.record import END
from tracker.rules.events import CharacterAdded, Renamed
from tracker.rules.limits import folded
from tracker.store.cache import Member

# Gives the game time of the event with a number.
Placing = Callable[[int], int]


def refuse_shared_names(draft: Draft, characters: Mapping[int, Folded]) -> None:
    timeline = draft.timeline
    naming = {r.who for r in [*draft.added.values(), *draft.dropped.values()] if r.is_a(CharacterAdded, Renamed)}
    if not naming:
        return
    before = {who: one.before for who, one in characters.items() if one.before}
    after = {who: one.after for who, one in characters.items()}

    def was(number: int) -> int:
        return timeline.retimes.time(timeline.family(number).current)

    def will_be(number: int) -> int:
        return timeline.retimes.time(draft.families[number].current) if number in draft.families else was(number)

    holders: dict[str, dict[int, Member]] = {}
    for member in [*(m for m in timeline.cache.renamed() if m.who not in naming), *(after[who] for who in naming)]:
        for key in _names(member):
            holders.setdefault(key, {})[member.who] = member
    for who in naming:
        for key in _names(after[who]):
            others = {m.who: m for m in timeline.cache.named(key) if m.who not in naming} | holders[key]
            others.pop(who, None)
            for other in others.values():
                if not (name := _shared(timeline, key, after[who], other, will_be)):
                    continue
                # Release 1.0.0 let two share a name in the past, and that must not stand in the way of other commands.
                existed = other.who <= timeline.upto
                if existed and _shared(timeline, key, before.get(who), before.get(other.who, other), was):
                    continue
                if after[who].folded == other.folded == key:
                    hint = "Choose another name, or `character rename` the one who has it."
                    raise Refusal(f"There is a character called {name} already.", hint)
                hint = "Choose another name, or a later moment."
                raise Refusal(f"There was a character called {name} at that time.", hint)


def _names(member: Member) -> list[str]:
    return [member.folded, *member.former.splitlines()] if member.present else []


def _terms(timeline: Timeline, key: str, member: Member, placing: Placing) -> Iterator[tuple[str, int, int]]:
    """From when to when a character had a name."""
    names = timeline.system.thaw(member.state).names
    for index, (name, source) in enumerate(names):
        if folded(name) == key:
            yield name, placing(source), placing(names[index + 1][1]) if index + 1 < len(names) else END[0]


def _shared(timeline: Timeline, key: str, one: Member | None, other: Member, placing: Placing) -> str:
    """The name as it is spelt, if both have it at once."""
    if one:
        for name, start, end in _terms(timeline, key, one, placing):
            if any(max(start, since) < min(end, until) for _, since, until in _terms(timeline, key, other, placing)):
                return name
    return ""
