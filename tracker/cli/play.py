"""Many commands at once: `play`, `run` and `demo`."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from random import Random, SystemRandom
from typing import Any

from tracker.cli.init import SYSTEM
from tracker.cli.paths import PATH
from tracker.cli.servers import PORT_OPTION, serve_table
from tracker.cli.terminal import INTERRUPTED, Terminal
from tracker.commands.context import Answer, Asker
from tracker.commands.declare import BY, DRY_RUN, Topic, argument, flag
from tracker.errors import Refusal
from tracker.exchange import script
from tracker.rules import limits, registry
from tracker.wording.rows import Row, row

topic = Topic("Many commands at once")


@topic.command("play", "play", BY)
def play(terminal: Terminal, by: str | None) -> None:
    """Keep a prompt open: one command a line, each committed. It reads a pipe too."""
    terminal.outside_only("play")
    terminal.campaign.rules()  # A campaign that cannot be read is refused now, not at each line.
    terminal.inside, terminal.asker, json = "play", Asker(by), terminal.json
    lines: Iterable[str] = _piped_lines()
    if at_a_terminal := sys.stdin.isatty() and sys.stdout.isatty():
        from tracker.cli.prompt import typed_lines

        lines = typed_lines(terminal)
    for line in lines:
        try:
            words = script.split(line)
            if words in (["quit"], ["exit"]):
                return
            if words:
                terminal.attempt(words)
        except Refusal as refusal:
            terminal.refuse(refusal)
        except KeyboardInterrupt:
            if not at_a_terminal:
                raise
            terminal.refuse(INTERRUPTED)
        terminal.json = json


def _piped_lines() -> Iterator[str]:
    """Of a line that is too long, only enough is kept to refuse it."""
    most = 4 * limits.LINE + 4
    while line := sys.stdin.buffer.readline(most):
        rest = line
        while len(rest) == most and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(most)
        yield line.decode(errors="surrogateescape")


class _Rehearsed(Exception):
    """Rolls back a dry run."""


@topic.command("run", "run evening.txt", argument("file", PATH), BY, DRY_RUN)
def run(terminal: Terminal, file: str, by: str | None, dry_run: bool) -> Answer:
    """Run a file of commands, all or nothing. `-` is standard input; `#` begins a comment line."""
    terminal.outside_only("run", allowed_in="" if file == "-" else "play")
    campaign = terminal.campaign
    from tracker.cli import rehearsal
    from tracker.exchange.text import read_lines
    from tracker.history.record import Seal

    lines, before, json = read_lines(file), (terminal.inside, terminal.asker), terminal.json
    results: list[dict[str, Any]] = []
    rows: list[Row] = []
    terminal.inside, terminal.asker = "run", Asker(by)
    try:
        # Nothing is printed until the lock is given up, and then only if it all went through.
        with suppress(_Rehearsed), campaign.transaction():
            kept = Seal.parse(campaign.seal()).events
            for number, line in enumerate(lines, 1):
                try:
                    if (words := script.split(line)) and (given := terminal.answer(words)):
                        if json:
                            results.append(given.json)
                        else:
                            rows += given.rows()
                except Refusal as refusal:
                    where = f"{'standard input' if file == '-' else file}, line {number}"
                    raise Refusal(refusal.typed[0], f"{refusal.typed[1]} No line was recorded.").within(where) from None
                terminal.progress("Running", number, len(lines))
            if dry_run:
                gone = range(kept + 1, Seal.parse(campaign.seal()).events + 1)
                raise _Rehearsed
    finally:
        (terminal.inside, terminal.asker), terminal.json = before, json
    if dry_run:
        results = [rehearsal.result(result, gone) for result in results]
        rows = [*rehearsal.rows(rows, gone), row(("Dry run: nothing was recorded.", "warn"))]
    events = [] if dry_run else [n for result in results if "dry_run" in result for n in result["events"]]
    return Answer(lambda: {"events": events, "results": results, "dry_run": dry_run}, lambda: rows)


AT_THE_TABLE = flag("--table", "Stop in the middle of a fight, and open it in a browser, with a seat for one player.")


def _take_a_seat(terminal: Terminal, port: int) -> None:
    campaign = terminal.campaign
    if "next" in campaign.system.kinds and not campaign.battle().turn:
        campaign.start_battle("all", by="GM")
        campaign.next_turn(by="GM")
    campaign.add_seat("Player", campaign.status(players=True).characters[0].name)
    campaign.dice = SystemRandom()
    serve_table(terminal, port, with_seats=True)


@topic.command("demo", "demo\ndemo --system prime\ndemo --table", SYSTEM, AT_THE_TABLE, PORT_OPTION)
def demo(terminal: Terminal, system: str, table: bool, port: int) -> Answer | None:
    """Record a short story in a campaign of its own, and replay it."""
    import tempfile

    terminal.outside_only("demo")
    new = terminal.load()
    from tracker.exchange.text import read_lines

    if not (story := registry.story(system.lower())):
        raise Refusal(
            f"The {system} system has no story to show.", "Leave out --system, or start a campaign with `init`."
        )
    title, start, *lines = read_lines(story)
    # TRACKER_DB and the folder are the user's own, and are left alone.
    where = terminal.db or Path(tempfile.mkdtemp(prefix="tracker-demo-"), "campaign.db")
    terminal.campaign = campaign = new.create(where, title, system=system, start=start, by="GM", dice=Random(1923))
    terminal.inside, terminal.asker = "demo", Asker("GM")
    rows = [row((title, "name"))]
    labels: dict[str, int] = {}
    for line in filter(None, lines):
        if line.startswith("#"):
            rows += [row(), row((line[2:], "name"), hang=0)]
            continue
        label, _, line = line.format_map(labels).rpartition(":: ")
        given = terminal.answer(script.split(line))
        assert given
        rows += [row(("> ", "dim"), (line, "id")), *given.rows()]
        if label:
            labels[label] = given.data()["events"][0]
        if table and (turn := campaign.status().turn) and turn.round > 1:
            break
    if table:
        _take_a_seat(terminal, port)
        return None
    program = os.environ.get("TRACKER_LAUNCHER", "tracker")
    rows += [row(), row("The demo's campaign is in ", (campaign.location, "name"), hang=None), row("Try next:")]
    # Each shell sets a variable in its own way, but all take --db. Only double quotes suit all those of Windows.
    db = f'"{campaign.location}"' if os.name == "nt" else shlex.quote(campaign.location)
    for next_ in ("play", "replay 1 --step", "report demo.html"):
        rows.append(row(f"  {program} --db {db} {next_}", hang=None))
    rows.append(row(f'For your own campaign: {program} init "Its name"', hang=None))
    return Answer(lambda: {"db": campaign.location, "name": title, "seal": campaign.seal()}, lambda: rows)
