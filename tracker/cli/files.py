"""The commands that check the campaign, copy it, and share it."""

import sys
from pathlib import Path

from tracker.cli.paths import PATH
from tracker.cli.screen import row
from tracker.cli.terminal import Answer, Desk
from tracker.commands.declare import FORCE, NUMBER, argument, command, flag, option, root
from tracker.errors import Refusal, without_password

FILE = argument("file", PATH)
GM = flag("--gm", "The GM's view, with NPCs and secrets.")
HOLDS_ALL = "It holds everything, secrets and NPCs too."


@command(root, "seal", "seal")
def seal(desk: Desk) -> Answer:
    """Print the seal. Whoever keeps it can later tell if the log was rewritten."""
    found = desk.campaign.seal()
    return Answer(lambda: {"seal": found}, lambda: [row(found)])


@command(
    root,
    "verify",
    "verify\nverify --seal 212-9f86d081884c7d659a2feaa0c55ad015",
    option("--seal", "SEAL", "Also check that the log still begins with what was sealed."),
)
def verify(desk: Desk, seal: str | None) -> Answer:
    """Check the hash chain, the database's guards and the snapshots."""
    desk.outside_only("verify", allowed_in="play")
    try:
        found = desk.campaign.verify(seal)
    except Refusal as refusal:
        if not desk.json:
            raise
        # A file too damaged to open has not verified either.
        failed = {"ok": False, "event": None, "error": without_password(str(refusal))}
        return Answer(lambda: failed, list, code=1)
    if not found.ok:
        data = {"ok": False, "event": found.event, "error": found.error}
        return Answer(lambda: data, lambda: [row(("Error: ", "bad"), found.error, hang=None)], code=1)
    proves = (
        "The log begins with what was sealed."
        if seal
        else "Only a seal that was kept shows that it was not rewritten whole."
    )
    return Answer(
        lambda: {"ok": True, "events": found.events, "seal": found.seal},
        lambda: [row((f"All {found.events:,} events are sound. ", "good"), proves), row(f"Seal: {found.seal}")],
    )


@command(root, "rebuild", "rebuild")
def rebuild(desk: Desk) -> Answer:
    """Make all projections again from the log."""
    events = desk.campaign.rebuild()
    return Answer(lambda: {"ok": True, "count": events}, lambda: [row(f"Rebuilt from {events:,} events.")])


def _written(file: str, seal: str) -> Answer:
    return Answer(
        lambda: {"file": file, "seal": seal, "notices": [HOLDS_ALL]},
        lambda: [row(f"Wrote {file}. ", (HOLDS_ALL, "warn")), row(f"Seal: {seal}")],
    )


@command(root, "export", "export chapel.jsonl", argument("[file]", PATH, default="-"), FORCE)
def export(desk: Desk, file: str, overwrite: bool) -> Answer | None:
    """Write the whole log, secrets too, as JSON Lines (default: to standard output)."""
    campaign = desk.campaign
    from tracker.exchange import logfile

    if file != "-":
        desk.outside_only("export", allowed_in="play")
        return _written(file, logfile.export(campaign, file, overwrite=overwrite))
    desk.outside_only("export -")
    logfile.write(campaign, sys.stdout.buffer)
    sys.stdout.buffer.flush()
    desk.progress.clear()
    desk.mention(HOLDS_ALL)
    return None


@command(root, "import", "--db chapel.db import chapel.jsonl", FILE)
def import_(desk: Desk, file: str) -> Answer:
    """Make a new campaign from an export, checking every event."""
    desk.outside_only("import")
    desk.load()
    from tracker.exchange import logfile

    desk.campaign = made = logfile.restore(file, desk.new_location, desk.progress)
    seal = made.seal()
    return Answer(
        lambda: {"name": made.name, "db": made.location, "seal": seal},
        lambda: [row(f"Imported {made.name} into {made.location}."), row(f"Seal: {seal}")],
    )


@command(root, "backup", "backup chapel-backup.db", FILE, FORCE)
def backup(desk: Desk, file: str, overwrite: bool) -> Answer:
    """Make a verified copy, secrets too, as a SQLite file."""
    desk.outside_only("backup", allowed_in="play")
    return _written(file, desk.campaign.backup(file, overwrite=overwrite))


@command(root, "restore", "restore chapel-backup.db\nrestore chapel.jsonl", FILE)
def restore(desk: Desk, file: str) -> Answer:
    """Go back to a backup or an export, and keep the old file under a new name."""
    desk.outside_only("restore")
    desk.load()
    from tracker.exchange import copies

    made, moved = copies.restore(file, desk.old_or_new_location, desk.progress)
    desk.campaign, seal = made, made.seal()
    return Answer(
        lambda: {"name": made.name, "db": made.location, "seal": seal, "set_aside": list(map(str, moved))},
        lambda: [
            row(f"Restored {made.name} into {made.location}."),
            *(row(f"Set aside: {path}", hang=None) for path in moved),
            row(f"Seal: {seal}"),
        ],
    )


@command(
    root,
    "report",
    "report chapel.html\nreport third.html --session 3",
    FILE,
    option("--session", "N", "Only that game session (default: the latest few).", NUMBER),
    GM,
    FORCE,
)
def report(desk: Desk, file: str, session: int | None, gm: bool, overwrite: bool) -> Answer:
    """Write one HTML file to post to the group: the party, charts and replays."""
    desk.outside_only("report", allowed_in="play")
    campaign = desk.campaign
    from tracker.exchange.text import write_text
    from tracker.web.page import render

    write_text(campaign, Path(file), render(campaign, session, gm), overwrite)
    view = HOLDS_ALL if gm else "It is the players' view: no NPCs and no secrets."
    return Answer(lambda: {"file": file, "gm": gm}, lambda: [row(f"Wrote {file}. ", (view, "warn" * gm))])


@command(
    root,
    "serve",
    "serve\nserve --host 0.0.0.0",
    option("--port", "N", "Default: 8765. With 0, any that is free.", NUMBER, default=8765),
    option("--host", "HOST", "Default: this machine only. Any other needs the link's token.", default="127.0.0.1"),
    GM,
)
def serve(desk: Desk, port: int, host: str, gm: bool) -> None:
    """Serve the same pages, read-only and live, until Ctrl-C."""
    desk.outside_only("serve")
    campaign = desk.campaign
    from tracker.web.server import Server

    server = Server(campaign, host, port, gm)
    whose = "GM's" if gm else "players'"
    said = [row(f"Serving the {whose} view, until Ctrl-C, at"), row(server.link, hang=None)]
    desk.give(Answer(lambda: {"url": server.link}, lambda: said))
    server.run()
