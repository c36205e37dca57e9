"""Events on the screen: what was just recorded, the log, a replay, an explanation."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from tracker.campaign.answers import Dispute, Explanation, Line, Recorded, Replay, Session
from tracker.history.refold import Ripple
from tracker.history.told import difference
from tracker.rules.character import Status
from tracker.rules.clock import duration
from tracker.rules.events import Retimed, SessionEnded, SessionStarted
from tracker.rules.trace import outcome
from tracker.rules.turns import RoundBegun
from tracker.rules.words import count
from tracker.wording import runs, show_battle
from tracker.wording.events import Wording
from tracker.wording.explanation import dispute, explain
from tracker.wording.rows import Row, cells, pad, row
from tracker.wording.runs import Summed
from tracker.wording.sessions import replay_title, seals, session_title

# Past these, an answer is summed up.
MOST_EVENTS, MOST_RIPPLES = 24, 8


def event(words: Wording, line: Line, with_now: bool = True) -> Iterator[Row]:
    tag = f"#{line.id} " if line.id else "-- "
    headline = words.headline(line)
    name = line.name if headline.startswith(line.name) else ""
    flags = [(f" [{flag}]", "warn") for flag in words.flags(line)]
    yield row((tag, "id"), (name, "name"), headline[len(name) :], *flags, hang=len(tag) + 2)
    for detail in words.details(line, with_now):
        yield row(" " * len(tag), detail, hang=len(tag) + 2)


def _item(words: Wording, item: Line | Summed, with_now: bool = True) -> Iterator[Row]:
    if isinstance(item, Line):
        yield from event(words, item, with_now)
        return
    indent = len(item.tag.split()[0]) + 1
    yield row((f"{item.tag} ", "id"), item.headline, hang=indent + 2)
    yield from (row(" " * indent, detail, hang=indent + 2) for detail in item.details)


def recorded(words: Wording, done: Recorded, full: bool) -> Iterator[Row]:
    if done.battle and not done.ripple:
        yield from show_battle.turn(words, done)
    else:
        yield from _recorded(words, done, full)
    if done.dry_run:
        yield row(("Dry run: nothing was recorded.", "warn"))


def _recorded(words: Wording, done: Recorded, full: bool) -> Iterator[Row]:
    if not done.lines:
        yield row("It is recorded, and changes nothing that you can see.")
        return
    lines = [line for line in done.lines if full or not words.is_quiet(line)] or done.lines
    items = lines if full else runs.rolls(words, lines, with_now=False)
    summed = any(isinstance(item, Summed) for item in items)
    long = len(items) > MOST_EVENTS and not full
    shown = items[: MOST_EVENTS // 3] if long else items
    for item in shown:
        yield from _item(words, item, with_now=not (done.ripple or long or summed))
    how = "--full lists them" if done.dry_run else f"`log --limit {len(done.lines)}` lists them"
    if long:
        rest = sorted(line.id for item in items[len(shown) :] for line in runs.lines_of(item))
        yield row((f"... and {count(len(rest), 'more event')}, #{rest[0]} to #{rest[-1]}: {how}.", "dim"))
    elif summed:
        yield row((f"The rolls are summed up: {how}.", "dim"))
    refilled = isinstance(done.lines[-1].event, SessionStarted) and any(a != b for _, a, b in done.changes)
    if long or summed or refilled or (done.ripple and _needs_outcome(done.lines)):
        yield from _as_things_stand(words, done, full)
    if done.ripple:
        see = "--full lists them" if done.dry_run else f"`explain {done.lines[0].id} --ripple` lists them"
        yield from ripple(done.ripple, None if full else see)
    if done.time != done.time_before:
        was = f" (it was {words.when(done.time_before)})" if done.ripple else ""
        yield row((f"It is {words.when(done.time)}{was}.", "name"))
    yield from _what_next(words, done, full)
    if isinstance(done.lines[-1].event, SessionEnded) and done.seal:
        yield row("Seal, for the players to keep: ", (done.seal, "name"))


def _needs_outcome(lines: Sequence[Line]) -> bool:
    """Whether they correct the past or carry changes at the clock, and so do not say by themselves how things stand."""
    corrects = lines[-1].subject or isinstance(lines[-1].event, Retimed) or lines[0].told.past
    return bool(corrects) or any(line.now for line in lines)


def _some(rows: Sequence[Row], most: int | None, see: str) -> Iterator[Row]:
    yield from rows[:most]
    if most is not None and len(rows) > most:
        yield row((f"  ... and {len(rows) - most:,} more: {see}.", "dim"))


def _as_things_stand(words: Wording, done: Recorded, full: bool) -> Iterator[Row]:
    changes = ((name, words.change(difference(0, before, after), in_full=True)) for name, before, after in done.changes)
    rows = [row("  ", (name, "name"), f": {said}", hang=4) for name, said in changes if said]
    yield row("As things stand:" if rows else "As things stand, no pool changes.")
    yield from _some(rows, None if full else MOST_EVENTS, "`status` shows everyone")


def ripple(found: Ripple, see: str | None) -> Iterator[Row]:
    """`see` says how to see it all; None shows it all."""
    turned = [(t.event, f"{outcome(t.was)}, now {outcome(t.now)}", t.name) for t in found.checks]
    sections = {
        "Checks that now come out differently": turned,
        "Events that now lie idle, as their reason is gone": [(r.event, r.text, r.name) for r in found.idle],
        "Events that count again": [(r.event, r.text, r.name) for r in found.counting],
        "Events that still apply, but would now be refused": [(r.event, r.text, "") for r in found.refused],
    }
    for heading, remarks in sections.items():
        if remarks:
            yield row((f"{heading} ({len(remarks):,}):", "warn"))
            rows = [row((f"  #{n}", "id"), f": {text}", f" ({name})" * bool(name), hang=4) for n, text, name in remarks]
            yield from _some(rows, MOST_RIPPLES if see else None, see or "")


def _what_next(words: Wording, done: Recorded, full: bool) -> Iterator[Row]:
    gained: list[str] = []
    for _, before, after in done.changes:
        if after:
            states = ["dead"] if "dead" in after.states else after.states
            gained += [state for state in states if not before or state not in before.states]
    for state in dict.fromkeys(gained):
        title, meaning = words.title(state), words.system.meaning(state)
        if meaning:
            yield row((f"{title[0].upper()}{title[1:]}: ", "bad"), f"{meaning}.")
    rows = [row((notice, "warn")) for notice in dict.fromkeys(done.notices)]
    for name, before, after in done.changes:
        if after and after.owed and not after.retired:
            still = "still " if before and before.owed else ""
            owes = f"{name} {still}owes {words.owed(after)}: "
            rows.append(row((owes, "warn"), f"{words.system.settle_hint(after)}."))
    yield from _some(rows, None if full else 3 * MOST_EVENTS, "--full lists them")


def log(words: Wording, lines: Iterable[Line], search: str | None = None) -> Iterator[Row]:
    heading = None
    for line in lines:
        # A correction stands at the game time of what it corrects, which would only confuse here.
        corrects = line.subject or line.told.past or isinstance(line.event, Retimed)
        time = heading[0] if heading and corrects else line.time
        if heading != (time, line.author):
            heading = time, line.author
            yield row((f"-- {words.when(time)}, recorded by {line.author}", "dim"))
        yield from event(words, line)
    if not heading:
        yield row("No event fits.")
    if state := words.system.state_named(search or ""):
        yield row((f"This searches what the table was told. `log --state {state}` has all corrections.", "dim"))


def episodes(words: Wording, lines: Iterable[Line], for_players: bool) -> Iterator[Row]:
    """The players are not told whether an episode with no event came of recovery or of a secret."""
    episode = None
    for line in lines:
        assert line.episode
        episode = line.episode
        when = f"since {words.when(episode.start)}, and still"
        if episode.end is not None:
            when = f"{words.when(episode.start)} to {words.when(episode.end)} ({duration(episode.end - episode.start)})"
        yield row((line.name, "name"), f": {words.title(episode.state)}, {when}", hang=4)
        if line.event:
            yield from (Row((("  ", ""), *one.spans), (one.hang or 0) + 2) for one in event(words, line))
        elif not for_players:
            yield row(("  begun by recovery from a worse state", "dim"))
        if episode.ended_by:
            yield row(("  ended by ", "dim"), (f"#{episode.ended_by}", "id"))
        elif episode.end is not None and not for_players:
            yield row(("  ended by recovery", "dim"))
    if not episode:
        yield row("Nobody who fits has been in that state.")


def _party(words: Wording, heading: str, party: dict[int, Status]) -> Iterator[Row]:
    if party:
        yield row((heading, "name"))
    width = min(24, max((cells(status.name) for status in party.values()), default=0))
    for status in party.values():
        standing = [(f", {said}", "warn") for said in words.standing(status)]
        yield row(f"  {pad(status.name, width)}  {words.pools(status)}", *standing, hang=width + 4)


def replay(words: Wording, found: Replay, full: bool = False) -> Iterator[list[Row]]:
    """In parts: the opening, each command, and the close."""
    part = [row((replay_title(found), "name")), *_party(words, "At the start", found.start)]
    time = command = None
    for clock, items in runs.commands(words, found.steps, full):
        for item in items:
            line = runs.lines_of(item)[0]
            if line.command != command or not line.id:
                yield part
                part, command = [], line.command
            if isinstance(line.event, RoundBegun):
                part.append(row((f"-- {words.headline(line)}, {words.when(time := clock)}", "name")))
                part += [row(f"   {detail.text}", hang=5) for detail in words.details(line)]
                continue
            if clock != time:
                part.append(row((f"-- {words.when(time := clock)}", "dim")))
            part += _item(words, item)
    yield part
    closing = list(_party(words, "So far" if found.session.open else "At the end", found.end))
    if found.added_later:
        closing.append(row(("Added to this session later", "warn")))
        closing += (one for line in found.added_later for one in event(words, line, with_now=False))
    if found.added_later or any(step.line.standing in ("amended", "undone") for step in found.steps):
        again = f"replay {found.session.number} --corrected" if found.session.number else "replay --corrected"
        closing.append(row((f"It has corrections: `{again}` shows it as it stands now.", "dim")))
    yield [*closing, row(seals(found))]


def explanation(words: Wording, found: Explanation) -> Iterator[Row]:
    yield next(event(words, found.line))
    for heading, texts in explain(words, found, zone=None):
        for index, text in enumerate(texts):
            yield row((pad("" if index else heading, 13), "dim"), text, hang=15)


def sessions(words: Wording, found: list[Session]) -> Iterator[Row]:
    for one in found:
        yield row((session_title(one), "name"), (" (open)" * one.open, "warn"))
        played = f"{datetime.fromtimestamp(one.recorded / 1000):%Y-%m-%d}"
        yield row(f"  played {played}, #{one.first} to #{one.last}, {words.when(one.start)} to {words.when(one.end)}")
    if not found:
        yield row("No sessions yet: `session start` opens one.")


def disputes(words: Wording, found: Sequence[Dispute]) -> Iterator[Row]:
    for one in found:
        tag = f"#{one.subject.id} "
        yield row((tag, "id"), words.headline(one.subject), hang=len(tag) + 2)
        yield row(" " * len(tag), dispute(words, one)[0], hang=len(tag) + 2)
    if not found:
        yield row("No dispute is open.")
