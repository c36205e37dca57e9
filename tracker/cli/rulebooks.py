"""The commands that read a rulebook's file."""

from typing import Unpack

from tracker.campaign.options import Correction, Options
from tracker.cli.paths import PATH
from tracker.cli.terminal import Terminal
from tracker.commands.context import Answer
from tracker.commands.declare import BY, CORRECTING, DRY_RUN, FULL, NOTE, Topic, argument
from tracker.rules.words import count
from tracker.wording.rows import row
lazy from tracker.campaign.write.rulebooks import text_of
lazy from tracker.rules.rulebook import reader

topic = Topic("Setting up")


@topic.command("rulebook check", "rulebook check my-game.toml", argument("file", PATH))
def check(terminal: Terminal, file: str) -> Answer:
    """Name each fault in a rulebook, with its place. It needs no campaign."""
    text = text_of(file)
    try:
        book = reader.read(reader.as_stored(text))
    except reader.Unsound as unsound:
        faults = [str(fault.for_commands()) for fault in unsound.faults]
        summary = f"{file} has {count(len(faults), 'fault')}."
        data = {"ok": False, "error": f"{summary} {' '.join(faults)}", "faults": faults}
        return Answer(
            lambda: data, lambda: [row((summary, "bad")), *(row(f"  {one}", hang=4) for one in faults)], failed=True
        )
    has = [
        count(len(part), noun)
        for part, noun in ((book.stats, "stat"), (book.defined.pools, "pool"), (book.actions, "action"))
    ]
    rows = [row((f"{file} is sound: {book.title or book.name}, with {has[0]}, {has[1]} and {has[2]}.", "good"))]
    rows += [row((doubt, "warn")) for doubt in book.doubts]
    return Answer(lambda: {"ok": True, "name": book.name, "faults": [], "notices": book.doubts}, lambda: rows)


@topic.command("rulebook set", "rulebook set my-game.toml", argument("file", PATH), NOTE, BY, DRY_RUN, FULL)
def set_rulebook(terminal: Terminal, file: str, full: bool, **options: Unpack[Options]) -> Answer:
    """Give the campaign a new text of its rulebook, from now on."""
    return terminal.recorded(terminal.campaign.set_rulebook(file, **options), full)


@topic.command("rulebook amend", "rulebook amend my-game.toml --dry-run", argument("file", PATH), *CORRECTING)
def amend_rulebook(terminal: Terminal, file: str, full: bool, **options: Unpack[Correction]) -> Answer:
    """Work the campaign out again, as though the text in force had always read so."""
    return terminal.recorded(terminal.campaign.amend_rulebook(file, **options), full)
