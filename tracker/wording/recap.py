"""A session's recap, as Markdown that fits one chat message."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from tracker.campaign.answers import Fate, Line, Recap
from tracker.rules.character import Pool
from tracker.rules.events import Noted, pool_label
from tracker.rules.trace import outcome
from tracker.rules.words import count
from tracker.wording.events import TURNED, Wording, pool_value
from tracker.wording.sessions import session_title
from tracker.wording.sharing import escaped
from tracker.wording.show_stats import cost

LIMIT = 2_000
# No one text may crowd out the rest.
LONGEST = 200
CUT = " (...)"
# A party of this size is given before anything else.
PARTY = 8


class _Section(Struct):
    heading: str
    noun: str
    items: list[str]
    shown: int = 0


def markdown(words: Wording, recap: Recap) -> str:
    """The sections take turns at the room that there is, so that each has its first lines."""
    deaths_first = sorted(recap.party, key=lambda fate: "dead" not in fate.end.states)
    sections = [
        party := _Section("The party", "character", [_fate(words, fate) for fate in deaths_first]),
        _Section("What they met", "threat", [f"*{_text(one.name)}*: {cost(one)}" for one in recap.threats]),
        _Section("NPCs", "NPC", [f"*{escaped(name)}*" for name in recap.npcs]),
        _Section("Notes", "note", list(_notes(words, recap.notes))),
        _Section("Corrections", "correction", list(_corrections(words, recap.corrections))),
    ]

    def grows(section: _Section) -> bool:
        if section.shown == len(section.items):
            return False
        section.shown += 1
        if _fits(_message(words, recap, sections)):
            return True
        section.shown -= 1
        return False

    while party.shown < PARTY and grows(party):
        pass
    while sum(map(grows, sections)):
        pass
    return _message(words, recap, sections)


def _fits(text: str) -> bool:
    """Some chats count an emoji as two characters, and printing adds a line ending."""
    return len(text.encode("utf-16-le")) // 2 < LIMIT


def _message(words: Wording, recap: Recap, sections: list[_Section]) -> str:
    session = recap.session
    remarks = [_text(f"From {words.when(session.start)} to {words.when(session.end)}")]
    remarks += ["so far"] * session.open + ["**for the GM: it holds secrets**"] * (not recap.for_players)
    lines = [f"## {_text(session_title(session))}", ", ".join(remarks)]
    for section in sections:
        if shown := section.items[: section.shown]:
            items = [", ".join(shown)] if section.noun == "NPC" else [f"- {item}" for item in shown]
            lines += ["", f"**{section.heading}**", *items]
    left = [count(len(one.items) - one.shown, f"more {one.noun}") for one in sections if one.shown < len(one.items)]
    left += ["the ends of long texts"] * any(CUT in line for line in lines)
    lines.append("")
    if left:
        replay = "replay" + f" {session.number}" * bool(session.number) + " --players" * recap.for_players
        lines.append(f"Left out: {', '.join(left)}. See `{replay}`.")
    return "\n".join([*lines, f"Players' seal: `{recap.seal}`"])


def _text(text: str) -> str:
    return escaped(text if len(text) <= LONGEST else text[:LONGEST].rstrip() + CUT)


def _pool(name: str, start: Pool | None, end: Pool) -> str:
    was = f"{start.now if start.max == end.max else pool_value(start)} → " if start and start != end else ""
    return f"{pool_label(name)} {was}{pool_value(end)}"


def _fate(words: Wording, fate: Fate) -> str:
    start, end, figures = fate
    pools = ((name, start.pools.get(name) if start else None, pool) for name, pool in end.pools.items())
    said = [", ".join(_pool(name, was, now) for name, was, now in pools if now.now or now.max or (was and was.now))]
    dead = "dead" in end.states
    before = words.standing(start) if start else []
    for word, held in (("now", False), ("still", True)):
        if not dead and (standing := [one for one in words.standing(end) if (one in before) == held]):
            said.append(f"{word} {_text(', '.join(standing))}")
    if passing := [words.title(state) for state in figures.episodes if state not in end.states]:
        said.append(f"for a time {', '.join(passing)}")
    # What a tally gained is told even if it was healed again, as it marks the worst of the session.
    gains = [f"gained {figures.gained[pool]:,} {pool_label(pool)}" for pool in figures.tallies if figures.gained[pool]]
    news = ["joined"] * (not start) + gains + ["**died**"] * dead + ["retired"] * end.retired
    return f"**{escaped(end.name)}**" + f" ({', '.join(news)})" * bool(news) + f": {'; '.join(said)}"


def _notes(words: Wording, lines: list[Line]) -> Iterator[str]:
    """Each begins with its number, so that no text stands where Markdown would take it for a heading or a quote."""
    for line in lines:
        if isinstance(line.event, Noted):
            yield f"`#{line.id}` {_text(line.event.text)}" + f" — {_text(line.note)}" * bool(line.note)
    # A command for several characters keeps its note with each of their events.
    on_events = (line for line in lines if not isinstance(line.event, Noted))
    for _, (line, *others) in groupby(on_events, lambda line: (line.command, line.note)):
        if line.told.check:
            said = "; ".join([_outcome(line, words.headline(line)), *(_outcome(one, one.name) for one in others)])
        else:
            said = words.headline(line)
        yield f"`#{line.id}` {_text(said)}{'' if line.told.check else _more(others)} — {_text(line.note)}"


def _outcome(line: Line, subject: str) -> str:
    if not (check := line.told.check):
        return subject
    best = line.told.is_critical_success(line.event)
    return f"{subject} ({TURNED[check.success] if line.turned else outcome(check, best)})"


def _more(others: list[Line]) -> str:
    return f" (and {len(others):,} more)" if others else ""


def _corrections(words: Wording, lines: list[Line]) -> Iterator[str]:
    for _, (line, *others) in groupby(lines, lambda line: line.command):
        how = words.amendment(line) or ("added later" if line.told.past and not line.subject else "")
        said = _text(words.headline(line) + f", {how}" * bool(how))
        yield f"`#{line.id}` {said}{_more(others)}" + f". Reason: {_text(line.reason)}" * bool(line.reason)
