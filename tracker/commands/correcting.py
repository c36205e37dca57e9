"""The commands that correct the record."""

from typing import Any

from tracker.cli.answering import record
from tracker.cli.terminal import Answer, Desk
from tracker.commands.declare import (
    AFTER,
    AT,
    CORRECTING,
    NUMBER,
    POOL,
    SHEET,
    THREAT,
    WHO,
    argument,
    command,
    condition_mods,
    flag,
    option,
    root,
    take_sheet,
)
from tracker.rules import limits

SWITCHES = ("fighting", "touched", "dark", "alone", "major", "direct", "noisy", "tense", "npc", "force")
NUMBERS = ("roll", "die", "forewarned", "dr", "to", "extra", "target")
TEXTS = ("what", "place", "name", "text", "title", "value")
AS_RECORDED = "As in the command that recorded it."


@command(root, "undo", 'undo\nundo 41 --reason "she was outside"', argument("[id...]"), *CORRECTING)
def undo(desk: Desk, id: tuple[str, ...], **given: Any) -> Answer:
    """Take back the latest command, or just those events, however old."""
    return record(desk, desk.campaign.undo, *id, **given)


@command(root, "redo", "redo\nredo 41", argument("[id...]"), *CORRECTING)
def redo(desk: Desk, id: tuple[str, ...], **given: Any) -> Answer:
    """Bring back the latest undo, or just those events."""
    return record(desk, desk.campaign.redo, *id, **given)


@command(
    root,
    "amend",
    'amend 41 --roll 9 --no-dark --reason "misread the dice"\namend 52 --who bram',
    argument("id"),
    option("--who", "WHO", "The character it really happened to.", WHO),
    option("--amount", "N", "The amount. A correction rolls no dice."),
    option("--mod", "N", "The GM's modifier; for a condition, VALUE=N.", multiple=True),
    option("--threat", "TEXT", AS_RECORDED, THREAT),
    option("--pool", "POOL", AS_RECORDED, POOL),
    option("--kind check", "KIND", "The kind of a check, or of the rolls waived."),
    option("--for seconds", "DURATION", "A condition's duration, or one character's rest."),
    *(option(f"--{name}", "N", AS_RECORDED, NUMBER) for name in NUMBERS),
    *(option(f"--{name}", "TEXT", AS_RECORDED) for name in TEXTS),
    *(flag(f"--{name}/--no-{name}", AS_RECORDED, default=None) for name in SWITCHES),
    *SHEET,
    AT,
    AFTER,
    option("--note", "TEXT", "Replace its note."),
    flag("--secret/--no-secret", "Hide it, with all its versions, from the players; or show it.", default=None),
    *CORRECTING,
)
def amend(desk: Desk, id: str, mod: tuple[str, ...], **given: Any) -> Answer:
    """Put a corrected event in another's place. Any input can change."""
    names = ("amount", "threat", "pool", "check", "seconds", *NUMBERS, *TEXTS, *SWITCHES)
    inputs = {name: given.pop(name) for name in names}
    inputs |= {name: inputs[name].lower() for name in ("pool", "check", "value") if inputs[name]}
    if any("=" in typed for typed in mod):
        inputs["mods"] = condition_mods(mod)
    elif mod:
        inputs["mod"] = limits.whole(" ".join(mod), "modifier")
    return record(desk, desk.campaign.amend, id, inputs, sheet=take_sheet(given), **given)


@command(
    root,
    "retime",
    'retime 57 10m --reason "typed 10d"\nretime 57 5m --absorb',
    argument("id"),
    argument("duration"),
    flag("--absorb", "Let the next wait or rest take up the difference, so that nothing after it moves."),
    *CORRECTING,
)
def retime(desk: Desk, id: str, duration: str, **given: Any) -> Answer:
    """Give a wait or a rest another length. All that follows moves with it."""
    return record(desk, desk.campaign.retime, id, duration, **given)
