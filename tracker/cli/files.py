"""The commands that name a file, or work on the database as a whole. Only the terminal offers them."""

import sys
from pathlib import Path
from typing import Unpack

from tracker.campaign.options import Placed
from tracker.cli.paths import PATH, matching
from tracker.cli.terminal import Terminal
from tracker.commands.actions import options_of
from tracker.commands.call import Answer
from tracker.commands.declare import AFTER, AT, FORCE, NUMBER, RECORDING, Topic, argument, flag, option
from tracker.errors import Refusal, without_password
from tracker.rules.events import CharacterAdded
from tracker.wording.rows import row

sheets, topic = Topic("Setting up"), Topic("Keeping and sharing")
FILE = argument("file", PATH)
GM = flag("--gm", "The GM's view, with NPCs and secrets.")
HOLDS_ALL = "It holds everything, secrets and NPCs too."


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
    full: bool,
    **options: Unpack[Placed],
) -> Answer:
    """Add characters from their sheets' files or from a spreadsheet, all or none. `-` is standard input."""
    if "-" in file and not sys.stdin.isatty():
        # It would swallow the commands that follow.
        terminal.outside_only("character import -", allowed_in="run")
    campaign = terminal.campaign
    from tracker.exchange.sheets import import_sheets

    done = import_sheets(campaign, file, npc=npc, update=update, only=only, name=name, count=count, **options)
    return terminal.recorded(done, full)


@topic.command(
    "verify",
    "verify\nverify --seal 212-9f86d081884c7d659a2feaa0c55ad015",
    option("--seal", "SEAL", "Also check that the log still begins with what was sealed."),
)
def verify(terminal: Terminal, seal: str | None) -> Answer:
    """Check the hash chain, the database's guards and the snapshots."""
    terminal.outside_only("verify", allowed_in="play")
    try:
        found = terminal.campaign.verify(seal)
    except Refusal as refusal:
        if not terminal.json:
            raise
        # A file too damaged to open has not verified either.
        failed = {"ok": False, "event": None, "error": without_password(str(refusal.for_commands()))}
        return Answer(lambda: failed, list, failed=True)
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


def _written(file: str, seal: str) -> Answer:
    return Answer(
        lambda: {"file": file, "seal": seal, "notices": [HOLDS_ALL]},
        lambda: [row(f"Wrote {file}. ", (HOLDS_ALL, "warn")), row(f"Seal: {seal}")],
    )


@topic.command("export", "export chapel.jsonl", argument("[file]", PATH, default="-"), FORCE)
def export(terminal: Terminal, file: str, overwrite: bool) -> Answer | None:
    """Write the whole log, secrets too, as JSON Lines (default: to standard output)."""
    campaign = terminal.campaign
    from tracker.exchange import logfile

    if file != "-":
        terminal.outside_only("export", allowed_in="play")
        return _written(file, logfile.export(campaign, file, overwrite=overwrite))
    terminal.outside_only("export -")
    logfile.write(campaign, sys.stdout.buffer)
    sys.stdout.buffer.flush()
    terminal.progress.clear()
    terminal.mention(HOLDS_ALL)
    return None


@topic.command("import", "--db chapel.db import chapel.jsonl", FILE)
def import_(terminal: Terminal, file: str) -> Answer:
    """Make a new campaign from an export, checking every event."""
    terminal.outside_only("import")
    terminal.load()
    from tracker.exchange import logfile

    terminal.campaign = made = logfile.restore(file, terminal.new_location, terminal.progress)
    seal = made.seal()
    return Answer(
        lambda: {"name": made.name, "db": made.location, "seal": seal},
        lambda: [row(f"Imported {made.name} into {made.location}."), row(f"Seal: {seal}")],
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

    made, moved = copies.restore(file, terminal.old_or_new_location, terminal.progress)
    terminal.campaign, seal = made, made.seal()
    return Answer(
        lambda: {"name": made.name, "db": made.location, "seal": seal, "set_aside": list(map(str, moved))},
        lambda: [
            row(f"Restored {made.name} into {made.location}."),
            *(row(f"Set aside: {path}", hang=None) for path in moved),
            row(f"Seal: {seal}"),
        ],
    )


@topic.command(
    "report",
    "report chapel.html\nreport third.html --session 3",
    FILE,
    option("--session", "N", "Only that game session.", NUMBER),
    option("--until", "ID", "No session that begins after this event: for what did not fit in 10 MB."),
    GM,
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
    with new_file(Path(file), overwrite) as draft:
        made = make_report(campaign, gm, session, until)
        draft.write_bytes(made.html.encode())
    view = HOLDS_ALL if gm else "It is the players' view: no NPCs and no secrets."
    said = [row(f"Wrote {file}. ", (view, "warn" * gm)), *(row((text, "warn")) for text in made.left_out)]
    return Answer(lambda: {"file": file, "gm": gm, "left_out": made.left_out}, lambda: said)


@topic.command(
    "serve",
    "serve\nserve --host 0.0.0.0",
    option("--port", "N", "Default: 8765. With 0, any that is free.", NUMBER, default=8765),
    option("--host", "HOST", "Default: this machine only. Any other needs the link's token.", default="127.0.0.1"),
    GM,
)
def serve(terminal: Terminal, port: int, host: str, gm: bool) -> None:
    """Serve the same pages, read-only and live, until Ctrl-C."""
    terminal.outside_only("serve")
    campaign = terminal.campaign
    from tracker.web.server import Server

    server = Server(campaign, host, port, gm)
    whose = "GM's" if gm else "players'"
    said = [row(f"Serving the {whose} view, until Ctrl-C, at"), row(server.link, hang=None)]
    terminal.give(Answer(lambda: {"url": server.link}, lambda: said))
    server.run()
