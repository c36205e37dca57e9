"""WHO: from names, beginnings of names and groups, to characters."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tracker.campaign.options import Who
from tracker.campaign.read.spoken import loosely
from tracker.campaign.read.view import View, name_pattern
from tracker.errors import Refusal
from tracker.history.record import END, Position
from tracker.rules import limits
from tracker.rules.character import Character
from tracker.rules.words import listed
from tracker.store.cache import Member


class Chosen(NamedTuple):
    member: Member
    state: Character


def words(who: Who) -> list[str]:
    typed = who if isinstance(who, str) else ",".join(who)
    parts = [limits.text(part, "name", limits.NAME) for part in typed.split(",", 4 * limits.MOB)]
    return [limits.folded(part) for part in parts if part]


class Chooser:
    """The characters as they stand at one position of the timeline."""

    def __init__(self, view: View, at: Position, with_dead: bool = False, looking_back: bool = False) -> None:
        self.looking_back = looking_back
        self.view, self.timeline, self.at, self.with_dead = view, view.timeline, at, with_dead

    def _with_states(self, members: list[Member], keep: Callable[[Character], bool]) -> list[Chosen]:
        self.view.expect(members)
        view = self.view
        found = ((m, view.state(m.who, self.timeline.state(m, self.at))) for m in members if view.sees(m))
        return [Chosen(view.known_as(member, state), state) for member, state in found if state.name and keep(state)]

    def in_play(self, npcs: bool = True) -> list[Chosen]:
        """Everyone who has not retired, the dead included."""
        cache = self.timeline.cache
        if self.timeline.is_past:
            everyone = (member for member in cache.busy(-1, END[0]) if member.who <= self.timeline.upto)
            members = [m for m in everyone if not (m.npc and m.retired and self.timeline.has_nothing_after(m, self.at))]
        else:
            members = cache.in_play(self.at) if npcs and not self.view.for_players else cache.party()
        return self._with_states(members, lambda state: not state.retired and (npcs or not state.npc))

    def groups(self) -> dict[str, list[Chosen]]:
        """The named groups as they are today, with those of each who had joined the campaign by this position."""
        found: dict[str, list[Chosen]] = {}
        for one in self._with_states(self.timeline.cache.grouped(), lambda state: True):
            today = self.view.state(one.member.who, self.timeline.system.thaw(one.member.state))
            for name in today.groups:
                found.setdefault(name, []).append(one)
        return found

    def choose(self, who: Who, exclude: Who = (), with_away: bool = True) -> list[Chosen]:
        """Without `with_away`, a group leaves out those who are away. They can still be named."""
        chosen = {one.member.who: one for word in words(who) for one in self._one_word(word, with_away)}
        if not (left := self.without(list(chosen.values()), exclude)):
            hint = (
                "Groups leave out the dead, the retired and the absent; name those one by one. "
                "`character add` adds a character."
            )
            raise Refusal(f"{','.join(words(who))!r} leaves nobody.", hint)
        return left

    def without(self, chosen: list[Chosen], exclude: Who) -> list[Chosen]:
        out = {one.member.who for word in words(exclude) for one in self._one_word(word)}
        return [one for one in chosen if one.member.who not in out]

    def one(self, who: Who) -> Chosen:
        first, *others = self.choose(who)
        if others:
            raise Refusal(
                "This takes one character.", f"Choose from {listed([c.member.name for c in (first, *others)])}."
            )
        return first

    def _one_word(self, word: str, with_away: bool = True) -> list[Chosen]:
        def of_a_group(found: list[Chosen]) -> list[Chosen]:
            return [
                one for one in found if (self.with_dead or not one.state.dead) and (with_away or not one.state.away)
            ]

        # A character of that name may be older than the group.
        if word in ("party", "all") or (word == "npcs" and not self._matching(word)):
            found = [one for one in self.in_play(npcs=word != "party") if one.state.npc or word != "npcs"]
            return of_a_group([one for one in found if not one.state.in_the_wings])
        if "*" in word:
            members = self._matching(re.sub(r"\*+", "*", word))
            if not members:
                raise self._unknown(word)
            return self._with_states(members, lambda state: not state.retired and (self.with_dead or not state.dead))
        members = self._matching(f"{word}*")
        if not any(member.folded == word for member in members) and (group := self.groups().get(word)):
            return of_a_group(group)
        member = self._named(word, members)
        if not (found := self._with_states([member], lambda state: True)):
            when = self.timeline.calendar.show(self.timeline.time(self.at))
            raise Refusal(f"{self.view.name(member.who)} had not joined by then ({when}).", "Choose a later moment.")
        return found

    def _matching(self, pattern: str) -> list[Member]:
        """A past view goes by the names of its time first, and a command placed in the past by today's."""
        today = [member for member in self.view.named(pattern) if member.present]
        if not self.timeline.is_past and (self.at >= self.timeline.now or (today and not self.looking_back)):
            return today
        cache, fits = self.timeline.cache, name_pattern(pattern)
        # Only these can have had another name.
        others = {member.who: member for member in [*cache.renamed(), *cache.members(self.timeline.changed_since())]}
        then = [member for member in today if member.who not in others]
        for member, state in self._with_states(list(others.values()), lambda state: fits(limits.folded(state.name))):
            then.append(member._replace(name=state.name, folded=limits.folded(state.name), retired=state.retired))
        return sorted(then) or today

    def _named(self, word: str, found: list[Member]) -> Member:
        """`found` are those whose names begin with the word."""
        exact = sorted((member for member in found if member.folded == word), key=lambda member: -member.present)
        # Years of retired NPCs must not make a player character's short name unclear.
        found = found or loosely(word, self._matching("*"))
        found = exact[:1] or [member for member in found if not member.retired] or found
        if len(found) > 1:
            raise Refusal(f"{word!r} could be {listed([member.name for member in found])}.", "Type more of the name.")
        if not found:
            raise self._unknown(word)
        return found[0]

    def _unknown(self, word: str) -> Refusal:
        from difflib import get_close_matches

        members = self._matching("*")
        close = [m.name for m in members if get_close_matches(word, [m.folded, *m.folded.split()], cutoff=0.7)]
        names = [member.name for member in sorted(members, key=lambda member: member.npc) if not member.retired]
        if close:
            hint = f"Did you mean {listed(close)}?"
        else:
            hint = f"The characters are {listed(names)}." if names else "Add one with `character add NAME`."
        return Refusal(f"No character is called {word!r}.", hint)
