"""The commands that read. Each imports its view only once the campaign is open, which keeps `--help` quick."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tracker.cli import screen
from tracker.cli.paths import PATH
from tracker.cli.screen import Row, row
from tracker.cli.terminal import Answer, Desk, Misuse
from tracker.commands.declare import (
    EXCEPT,
    FORCE,
    NUMBER,
    PLAYERS,
    POOL,
    WHO,
    Completed,
    argument,
    command,
    flag,
    option,
    root,
)
from tracker.commands.recording import FRIGHT, the_threat

SESSION = option("--session", "N", "Only that game session.", NUMBER)
# On a terminal, where the pager opens at the top, the latest events must not lie behind years of others.
LATEST = 200


@command(
    root,
    "status",
    'status\nstatus ada --at "day 3 14:00"\nstatus --as-of 41',
    argument("[who]", WHO),
    EXCEPT,
    option("--at", "TIME", "At that game time, with all corrections."),
    option("--as-of", "ID_OR_DATE", "As the log stood after that event's command, or at a real date and time."),
    PLAYERS,
)
def status(desk: Desk, **given: Any) -> Answer:
    """Show the clock, the pools, the states and the rolls owed."""
    found = desk.campaign.status(**given)
    from tracker.wording import as_json, show_party

    remark = f" (as the log stood at #{found.as_of})" if given["as_of"] else " (in the past)" if given["at"] else ""
    return Answer(
        lambda: as_json.table(desk.words, found),
        lambda: show_party.table(desk.words, desk.campaign.name, found, remark, screen.has_blocks(sys.stdout)),
    )


@command(root, "sheet", "sheet ada", argument("who", WHO), EXCEPT)
def sheet(desk: Desk, **given: Any) -> Answer:
    """Show a sheet, with the derived values as they are now."""
    found = desk.campaign.sheets(**given)
    from tracker.wording import as_json, show_party

    return Answer(
        lambda: as_json.sheet(found[0]) if len(found) == 1 else {"sheets": list(map(as_json.sheet, found))},
        lambda: (line for one in found for line in show_party.sheet(one)),
    )


@command(root, "initiative", "initiative", argument("[who]", WHO, default="all"), EXCEPT)
def initiative(desk: Desk, **given: Any) -> Answer:
    """Show the order of action (default: all)."""
    order = desk.campaign.initiative(**given)
    return Answer(
        lambda: {"order": [{"name": name, "initiative": score} for name, score in order]},
        lambda: (row((f"{n:3}. ", "dim"), f"{score:<6g}", (name, "name")) for n, (name, score) in enumerate(order, 1)),
    )


@command(root, "odds", "odds party ghoul --mod -2 --dark", argument("who", WHO), *FRIGHT, EXCEPT)
def odds(desk: Desk, who: str, **given: Any) -> Answer:
    """Show the exact chances of a Fright Check, before calling for it."""
    found = desk.campaign.odds(who, the_threat(given), **given)
    from tracker.wording import as_json, show_party

    return Answer(lambda: {"odds": list(map(as_json.odds, found))}, lambda: show_party.odds(found))


@command(
    root,
    "log",
    "log --limit 20\nlog --who ada --kind fright --search ghoul",
    option("--who", "WHO", "Only these characters' events.", WHO),
    SESSION,
    option(
        "--kind", "KIND", "Only this kind, named as its command is.", Completed(lambda desk: desk.campaign.system.kinds)
    ),
    option("--search", "TEXT", "Only events with this in a name, threat, note, reason or author."),
    option("--limit", "N", f"Only the latest so many (on a terminal, {LATEST} by default).", NUMBER),
    flag("--all everything", "On a terminal, do not stop at the latest."),
    PLAYERS,
)
def log(desk: Desk, everything: bool, **given: Any) -> Answer:
    """List the events. Those undone or amended stay, and are marked."""
    cut = given["limit"] is None and not (everything or desk.json) and sys.stdout.isatty()
    if cut:
        given["limit"] = LATEST + 1
    lines = desk.campaign.log(**given)
    from tracker.wording import as_json, show_events

    def rows() -> Iterator[Row]:
        shown = list(lines) if cut else []
        if len(shown) > LATEST:
            yield row((f"These are the latest {LATEST}: --all lists the earlier ones too.", "dim"))
        yield from show_events.log(desk.words, shown[-LATEST:] or lines)

    words = desk.words
    return Answer(lambda: {"log": (as_json.line(words, line) for line in lines)}, rows, paged=True)


@command(
    root,
    "audit",
    "audit ada sp\naudit ada --session 3 --csv ada.csv",
    argument("who", WHO),
    argument("[pool]", POOL),
    SESSION,
    option("--from since", "TIME", "From that game time."),
    option("--to until", "TIME", "Up to that game time."),
    option("--csv", "[FILE]", "Write CSV, to that file or to standard output.", PATH, is_flag=False, flag_value="-"),
    FORCE,
    PLAYERS,
)
def audit(desk: Desk, csv: str | None, overwrite: bool, **given: Any) -> Answer:
    """Show a ledger: each change to a pool, its cause, and the running value."""
    found = desk.campaign.audit(**given)
    from tracker.exchange.text import write_text
    from tracker.wording import show_party
    from tracker.wording.sharing import ledger_csv

    data = {"name": found.name, "rows": found.rows}
    if not csv:
        return Answer(lambda: data, lambda: show_party.ledger(desk.words, found), paged=True)
    text = ledger_csv(desk.words, found)
    if csv == "-":
        return Answer(lambda: data | {"csv": text}, lambda: (row(line, hang=None) for line in text.split("\r\n")[:-1]))
    desk.outside_only("audit --csv FILE", allowed_in="play")
    # Without the byte-order mark, Excel garbles accented names.
    write_text(desk.campaign, Path(csv), f"\ufeff{text}", overwrite)
    return Answer(lambda: data | {"file": csv}, lambda: [row(f"Wrote {len(found.rows):,} rows to {csv}.")])


@command(
    root,
    "explain",
    "explain 41",
    argument("id"),
    flag("--ripple", "For a correction: all that it changed among the later events."),
    PLAYERS,
)
def explain(desk: Desk, id: str, ripple: bool, players: bool) -> Answer:
    """Show an event's modifiers, dice, rule, author and corrections."""
    if ripple and players:
        raise Misuse("A ripple is the GM's view.", "Leave out --ripple or --players.")
    campaign = desk.campaign
    from tracker.wording import as_json, show_events

    if ripple:
        spread = campaign.ripple(id)
        rows = list(show_events.ripple(spread, None)) or [row("No later event came out differently.")]
        return Answer(lambda: {"ripple": as_json.ripple(spread)}, lambda: rows, paged=True)
    found = campaign.explain(id, players=players)
    return Answer(lambda: as_json.explanation(desk.words, found), lambda: show_events.explanation(desk.words, found))


@command(
    root,
    "replay",
    "replay\nreplay 3 --corrected\nreplay --players --markdown",
    argument("[session]", NUMBER),
    flag("--corrected", "As it stands now, not as it was played."),
    flag("--step", "A command at a time: Enter goes on, q stops."),
    flag("--markdown", "In a form to paste into a group chat."),
    PLAYERS,
)
def replay(desk: Desk, step: bool, markdown: bool, **given: Any) -> Answer:
    """Replay a game session (default: the latest)."""
    found = desk.campaign.replay(**given)
    from tracker.wording import as_json, sharing, show_events

    words = desk.words
    if markdown:
        lines = list(sharing.markdown(words, found))
        return Answer(lambda: {"markdown": "\n".join(lines)}, lambda: (row(line, hang=None) for line in lines))
    # Inside a script or a piped `play`, the next line of input is a command.
    pauses = step and (not desk.inside or (desk.inside == "play" and sys.stdin.isatty()))

    def rows() -> Iterator[Row]:
        for index, part in enumerate(show_events.replay(words, found)):
            if pauses and index and not _go_on():
                return
            yield from part

    return Answer(lambda: as_json.replay(words, found), rows, paged=not step)


def _go_on() -> bool:
    sys.stdout.flush()
    if sys.stdin.isatty():
        print("(Enter for more, q to stop) ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() != "q"
