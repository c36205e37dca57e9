"""The commands that name a file, or work on the database as a whole. Only the terminal offers them."""

import sys
from pathlib import Path
from typing import Unpack

from tracker.campaign.options import Placed
from tracker.cli.paths import PATH, matching
from tracker.cli.terminal import Terminal
from tracker.commands.actions import options_of
from tracker.commands.context import Answer, Misuse
from tracker.commands.declare import AFTER, AT, AWAY, FORCE, FULL, NUMBER, RECORDING, Topic, argument, flag, option
from tracker.errors import Refusal, without_password
from tracker.rules.events import CharacterAdded
from tracker.rules.words import listed
from tracker.wording.rows import Row, row

sheets, topic = Topic("Setting up"), Topic("Keeping and sharing")
FILE = argument("file", PATH)
GM_VIEW = flag("--gm", "The GM's view, with NPCs and secrets.")
HOLDS_ALL = "It holds everything, secrets and NPCs too."
FOR_PLAYERS = "It is the players' copy: NPCs and secrets are withheld."


@sheets.command(
    "character import",
    "character import ada.gcs bram.json\ncharacter import party.csv --update\n"
    "character import bestiary.json --only 'Mire Hound' --count 3",
    argument("file...", PATH, callback=matching),
    *options_of(CharacterAdded, "npc"),
    flag("--update", "For a name that is taken, record a sheet edit."),
    option("--only", "NAME", "Take just this one from the files. It can be given again.", multiple=True),
    option("--name", "NAME", "Use this name instead of the file's."),
    option("--count", "N", "Add a numbered mob of so many of each.", NUMBER),
    AWAY,
    AT,
    AFTER,
    *RECORDING,
)
def import_characters(
    terminal: Terminal,
    file: tuple[str, ...],
    npc: bool,
    update: bool,
    only: tuple[str, ...],
    name: str | None,
    count: int | None,
    away: bool,
    full: bool,
    **options: Unpack[Placed],
) -> Answer:
    """Add characters from their sheets' files or from a spreadsheet, all or none. `-` is standard input."""
    if "-" in file and not sys.stdin.isatty():
        # It would swallow the commands that follow.
        terminal.outside_only("character import -", allowed_in="run")
    campaign = terminal.campaign
    from tracker.exchange.sheets import import_sheets

    done = import_sheets(
        campaign, file, npc=npc, update=update, only=only, name=name, count=count, away=away, **options
    )
    return terminal.recorded(done, full)


@topic.command(
    "verify",
    "verify\nverify --seal 212-9f86d081884c7d659a2feaa0c55ad015\nverify players.jsonl --seal SEAL --session 3",
    argument("[file]", PATH),
    option("--seal", "SEAL", "Also check that it still begins with what was sealed."),
    option("--session", "N", "Show that game session from the players' copy.", NUMBER),
    FULL,
)
def verify(terminal: Terminal, file: str | None, seal: str | None, session: int | None, full: bool) -> Answer:
    """Check the campaign's chains, guards and snapshots, or a players' copy against a seal."""
    terminal.outside_only("verify", allowed_in="" if file == "-" else "play")
    if file is None and session is not None:
        raise Misuse("--session is for a players' copy.", "Name its file, or use `replay`.")
    try:
        return _verify_campaign(terminal, seal) if file is None else _verify_copy(terminal, file, seal, session, full)
    except Refusal as refusal:
        if not terminal.json or isinstance(refusal, Misuse):
            raise
        # A file too damaged to open has not verified either.
        failed = {"ok": False, "event": None, "error": without_password(str(refusal.for_commands()))}
        return Answer(lambda: failed, list, failed=True)


def _verify_copy(terminal: Terminal, file: str, seal: str | None, session: int | None, full: bool) -> Answer:
    if seal is None:
        raise Misuse("A copy proves nothing without a seal.", "Give --seal with a players' seal that you kept.")
    terminal.load()
    from tracker.exchange.copy_check import check
    from tracker.wording import show_copy

    found = check(file, seal, session, terminal.progress)
    return Answer(lambda: show_copy.data(found), lambda: show_copy.rows(found, full), paged=True)


def _verify_campaign(terminal: Terminal, seal: str | None) -> Answer:
    found = terminal.campaign.verify(seal)
    if not found.ok:
        data = {"ok": False, "event": found.event, "error": found.error}
        return Answer(lambda: data, lambda: [row(("Error: ", "bad"), found.error, hang=None)], failed=True)
    proves = (
        "The log begins with what was sealed."
        if seal
        else "Only a seal that was kept shows that it was not rewritten whole."
    )
    return Answer(
        lambda: {"ok": True, "events": found.events, "seal": found.seal},
        lambda: [row((f"All {found.events:,} events are sound. ", "good"), proves), row(f"Seal: {found.seal}")],
    )


@topic.command("rebuild", "rebuild")
def rebuild(terminal: Terminal) -> Answer:
    """Make all projections again from the log."""
    events = terminal.campaign.rebuild()
    return Answer(lambda: {"ok": True, "count": events}, lambda: [row(f"Rebuilt from {events:,} events.")])


def _written(file: str, seal: str, players: bool = False) -> Answer:
    holds = FOR_PLAYERS if players else HOLDS_ALL
    return Answer(
        lambda: {"file": file, "seal": seal, "notices": [holds]},
        lambda: [row(f"Wrote {file}. ", (holds, "" if players else "warn")), row(f"Seal: {seal}")],
    )


@topic.command(
    "export",
    "export chapel.jsonl\nexport players.jsonl --players",
    argument("[file]", PATH, default="-"),
    flag("--players", "The players' copy, which they can check against their seal."),
    FORCE,
)
def export(terminal: Terminal, file: str, players: bool, overwrite: bool) -> Answer | None:
    """Write the whole log, secrets too, as JSON Lines (default: to standard output)."""
    campaign = terminal.campaign
    from tracker.exchange import copyfile, logfile

    form = copyfile if players else logfile
    if file != "-":
        terminal.outside_only("export", allowed_in="play")
        return _written(file, form.export(campaign, file, overwrite=overwrite), players)
    terminal.outside_only("export -")
    form.write(campaign, sys.stdout.buffer)
    sys.stdout.buffer.flush()
    terminal.progress.clear()
    terminal.mention(FOR_PLAYERS if players else HOLDS_ALL)
    return None


def _warnings(notices: list[str]) -> list[Row]:
    return [row((notice, "warn")) for notice in notices]


@topic.command("import", "--db chapel.db import chapel.jsonl", FILE)
def import_(terminal: Terminal, file: str) -> Answer:
    """Make a new campaign from an export, checking every event."""
    terminal.outside_only("import")
    terminal.load()
    from tracker.exchange import logfile

    notices: list[str] = []
    terminal.campaign = made = logfile.restore(file, terminal.new_location, terminal.progress, None, notices.append)
    seal = made.seal()
    return Answer(
        lambda: {"name": made.name, "db": made.location, "seal": seal, "notices": notices},
        lambda: [row(f"Imported {made.name} into {made.location}."), row(f"Seal: {seal}"), *_warnings(notices)],
    )


@topic.command("backup", "backup chapel-backup.db", FILE, FORCE)
def backup(terminal: Terminal, file: str, overwrite: bool) -> Answer:
    """Make a verified copy, secrets too, as a SQLite file."""
    terminal.outside_only("backup", allowed_in="play")
    return _written(file, terminal.campaign.backup(file, overwrite=overwrite))


@topic.command("restore", "restore chapel-backup.db\nrestore chapel.jsonl", FILE)
def restore(terminal: Terminal, file: str) -> Answer:
    """Go back to a backup or an export, and keep the old file under a new name."""
    terminal.outside_only("restore")
    terminal.load()
    from tracker.exchange import copies

    made, moved, notices = copies.restore(file, terminal.old_or_new_location, terminal.progress)
    terminal.campaign, seal = made, made.seal()
    seats = {seat.name: made.played_by(seat) for seat in made.seats()}
    links = [row(f"{name}'s link still works, and plays {listed(plays) or 'nobody'}.") for name, plays in seats.items()]
    return Answer(
        lambda: {
            "name": made.name,
            "db": made.location,
            "seal": seal,
            "seats": [{"name": name, "characters": plays} for name, plays in seats.items()],
            "set_aside": list(map(str, moved)),
            "notices": notices,
        },
        lambda: [
            row(f"Restored {made.name} into {made.location}."),
            *(links or [row("It has no seats. `seat add` gives each player a link.")]),
            *(row(f"Set aside: {path}", hang=None) for path in moved),
            row(f"Seal: {seal}"),
            *_warnings(notices),
        ],
    )


@topic.command(
    "report",
    "report chapel.html\nreport third.html --session 3",
    FILE,
    option("--session", "N", "Only that game session.", NUMBER),
    option("--until", "ID", "No session that begins after this event: for what did not fit in 10 MB."),
    GM_VIEW,
    FORCE,
)
def report(terminal: Terminal, file: str, session: int | None, until: str | None, gm: bool, overwrite: bool) -> Answer:
    """Write the whole campaign as one HTML file to post: the party, charts and replays."""
    terminal.outside_only("report", allowed_in="play")
    campaign = terminal.campaign
    from tracker.store.files import new_file
    from tracker.web.report import make_report

    # A name that is taken is refused before the long part, not after it.
    campaign.refuse_own_file(Path(file))
    with new_file(Path(file), overwrite, secrets_of=campaign.location if gm else None) as draft:
        made = make_report(campaign, gm, session, until)
        draft.write_bytes(made.html.encode())
    view = HOLDS_ALL if gm else "It is the players' view: no NPCs and no secrets."
    said = [row(f"Wrote {file}. ", (view, "warn" * gm)), *(row((text, "warn")) for text in made.left_out)]
    return Answer(lambda: {"file": file, "gm": gm, "left_out": made.left_out}, lambda: said)
