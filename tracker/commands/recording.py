"""The commands that record what happens in play."""

from typing import Any

from tracker.cli.answering import record
from tracker.cli.terminal import Answer, Desk, Misuse
from tracker.commands.declare import (
    NUMBER,
    PLACED,
    PLAYERS,
    POOL,
    RECORDING,
    ROLL_KIND,
    THREAT,
    WHO,
    argument,
    command,
    condition_mods,
    flag,
    group,
    one_of,
    option,
    root,
)

THEY = argument("who", WHO)
PARTY = argument("[who]", WHO)
AMOUNT = argument("amount")
ROLL = option("--roll", "ROLL", "What the dice showed: 11, or ada=11,bram=15. Others are rolled for.", multiple=True)
MOD = option("--mod", "N", "The GM's modifier.", NUMBER)
KIND = option("--kind", "KIND", "crisis, breaking, death, stability, lsp or healing.", ROLL_KIND)
FRIGHT = [
    argument("[threat]", THREAT),
    option("--threat sure", "TEXT", "The threat, even if it is a player character's name.", THREAT),
    option("--mod", "N", "The horror's own modifier.", NUMBER),
    flag("--fighting", "Already fighting when first seeing it: +5."),
    flag("--touched", "It touches them: -1."),
    flag("--dark", "In darkness: -1."),
    flag("--alone", "Alone: -2."),
    option("--forewarned", "N", "Forewarned: +1 to +3.", NUMBER),
]


def the_threat(given: dict[str, Any]) -> str:
    threat, sure = given.pop("threat"), given.pop("sure")
    if threat and sure:
        raise Misuse("The threat is given twice.", "Give it once, and join characters' names with commas.")
    return str(threat or sure or "")


@command(root, "fright", "fright ada,bram ghoul --mod -2 --dark --roll ada=13", THEY, *FRIGHT, ROLL, *PLACED)
def fright(desk: Desk, who: str, roll: tuple[str, ...], **given: Any) -> Answer:
    """Make a Fright Check. Exposure to the threat is counted from the log."""
    sure, threat = given["sure"] is not None, the_threat(given)
    return record(desk, desk.campaign.fright, who, threat, sure=sure, roll=",".join(roll) or None, **given)


@command(
    root,
    "injure",
    "injure bram 2d+1 --dr 2",
    THEY,
    AMOUNT,
    option("--dr", "N", "Damage resistance (gurps).", NUMBER),
    flag("--major", "Crippling: a major wound whatever its size (gurps)."),
    flag("--direct", "Ignores Protection, as poison does (prime)."),
    *PLACED,
)
def injure(desk: Desk, **given: Any) -> Answer:
    """Deal damage to HP, or to Health."""
    return record(desk, desk.campaign.injure, **given)


@command(root, "spend", "spend ines 3 qp", THEY, AMOUNT, argument("pool", one_of("fp", "qp")), *PLACED)
def spend(desk: Desk, **given: Any) -> Answer:
    """Spend fp or qp by choice. QP cannot be overspent."""
    return record(desk, desk.campaign.spend, **given)


@command(
    root, "lose", "lose party 1d sp --except bram", THEY, AMOUNT, argument("pool", one_of("sp", "fp", "qp")), *PLACED
)
def lose(desk: Desk, **given: Any) -> Answer:
    """Impose a loss of sp, fp or qp."""
    return record(desk, desk.campaign.lose, **given)


@command(root, "scar", "scar ada 1", THEY, AMOUNT, *PLACED)
def scar(desk: Desk, **given: Any) -> Answer:
    """Give LSP, which lowers maximum SP."""
    return record(desk, desk.campaign.scar, **given)


@command(root, "heal", "heal bram 1d\nheal ada 1 lsp", THEY, AMOUNT, argument("[pool]", POOL), *PLACED)
def heal(desk: Desk, **given: Any) -> Answer:
    """Restore HP or Health, or the pool named. For lsp, shed it."""
    return record(desk, desk.campaign.heal, **given)


@command(
    root,
    "set",
    "set ada sp --to -2",
    THEY,
    argument("pool", POOL),
    option("--to", "N", "The new value.", NUMBER, required=True),
    *PLACED,
)
def set_pool(desk: Desk, **given: Any) -> Answer:
    """Override a pool. It causes no LSP and no rolls."""
    return record(desk, desk.campaign.set_pool, **given)


@command(
    root,
    "rest",
    "rest 8h --except bram\nrest 07:00\nrest 20m ada --no-wait",
    argument("duration"),
    PARTY,
    flag("--noisy", "Not quiet: no QP returns."),
    flag("--tense", "Not relaxing: no SP returns."),
    flag("--no-wait", "Leave the clock: for a split party, or a rest that may be broken."),
    *PLACED,
)
def rest(desk: Desk, no_wait: bool, **given: Any) -> Answer:
    """Rest for a while, or until a time of day. The clock moves on once."""
    return record(desk, desk.campaign.rest, wait=not no_wait, **given)


@command(root, "wait", "wait 1h30m\nwait 22:00", argument("duration"), *RECORDING)
def wait(desk: Desk, **given: Any) -> Answer:
    """Move the clock on, by a duration or to a time of day."""
    return record(desk, desk.campaign.wait, **given)


@command(root, "indulge", "indulge ada brandy", THEY, argument("[what...]"), *PLACED)
def indulge(desk: Desk, who: str, what: tuple[str, ...], **given: Any) -> Answer:
    """Record an indulgence, which may give 1 SP."""
    return record(desk, desk.campaign.indulge, who, " ".join(what), **given)


dread = group(root, "dread", "Enter or leave a place of dread, where nothing recovers.", "dread enter --place Crypt")


@command(dread, "enter", 'dread enter --place "The crypt"', PARTY, option("--place", "TEXT", "Its name."), *PLACED)
def enter(desk: Desk, **given: Any) -> Answer:
    """Enter a place of dread (default: the party)."""
    return record(desk, desk.campaign.enter_dread, **given)


@command(dread, "leave", "dread leave ada", PARTY, *PLACED)
def leave(desk: Desk, **given: Any) -> Answer:
    """Leave a place of dread (default: the party)."""
    return record(desk, desk.campaign.leave_dread, **given)


battle = group(root, "battle", "Start or end a battle. Its end costs SP.", "battle start")


@command(battle, "start", "battle start all", PARTY, *PLACED)
def start_battle(desk: Desk, **given: Any) -> Answer:
    """Start a battle (default: the party)."""
    return record(desk, desk.campaign.start_battle, **given)


@command(battle, "end", "battle end --extra 1", PARTY, option("--extra", "N", "More SP lost by each.", NUMBER), *PLACED)
def end_battle(desk: Desk, **given: Any) -> Answer:
    """End a battle (default: for all who are fighting)."""
    return record(desk, desk.campaign.end_battle, **given)


@command(
    root,
    "roll",
    "roll party\nroll ada --kind breaking --roll 9 --die 4",
    THEY,
    KIND,
    ROLL,
    option("--die", "N", "The extra die of a Breaking Point roll.", NUMBER),
    MOD,
    *PLACED,
)
def roll(desk: Desk, roll: tuple[str, ...], **given: Any) -> Answer:
    """Settle rolls owed: the oldest with --roll, or else all of them."""
    return record(desk, desk.campaign.roll, roll=",".join(roll) or None, **given)


@command(root, "waive", "waive party --kind healing", THEY, KIND, *PLACED)
def waive(desk: Desk, **given: Any) -> Answer:
    """Drop rolls owed."""
    return record(desk, desk.campaign.waive, **given)


@command(root, "fugue", "fugue bram", THEY, *PLACED)
def fugue(desk: Desk, **given: Any) -> Answer:
    """In Crisis, do nothing: a fugue in place of the Crisis rolls."""
    return record(desk, desk.campaign.fugue, **given)


@command(root, "strain", "strain bram --roll 9", THEY, ROLL, MOD, *PLACED)
def strain(desk: Desk, roll: tuple[str, ...], **given: Any) -> Answer:
    """In Crisis, act under stress for a second: a Will roll."""
    return record(desk, desk.campaign.strain, roll=",".join(roll) or None, **given)


@command(
    root,
    "check",
    "check ada skill 14 --roll 11\ncheck party intrusion",
    THEY,
    argument("kind", one_of("intrusion", "self-control", "focus", "skill", "influence", "steady-hands")),
    argument("[target]", NUMBER),
    ROLL,
    MOD,
    *PLACED,
)
def check(desk: Desk, roll: tuple[str, ...], **given: Any) -> Answer:
    """Make any other roll, with the penalty for Shock or Crisis.

    KIND is intrusion (against Will, so no TARGET), self-control, focus, skill, influence or steady-hands.
    """
    return record(desk, desk.campaign.check, roll=",".join(roll) or None, **given)


condition = group(root, "condition", "Add or remove a condition.", "condition add ada blessed --mod fright=1 --for 1h")


@command(
    condition,
    "add",
    "condition add ada blessed --mod fright=1 --for 1h",
    THEY,
    argument("name"),
    option("--mod mods", "VALUE=N", "What it modifies; may be repeated.", multiple=True),
    option("--for duration", "DURATION", "How long it lasts (default: until it is removed)."),
    *PLACED,
)
def add_condition(desk: Desk, mods: tuple[str, ...], **given: Any) -> Answer:
    """Add a condition, or replace one of the same name."""
    return record(desk, desk.campaign.add_condition, mods=condition_mods(mods), **given)


@command(condition, "remove", "condition remove ada blessed", THEY, argument("name"), *PLACED)
def remove_condition(desk: Desk, **given: Any) -> Answer:
    """Remove a condition, or afflicted, fugue, lasting-damage, mortally-wounded or dead."""
    return record(desk, desk.campaign.remove_condition, **given)


session = group(root, "session", "Start, end or list game sessions.", 'session start "Low tide"')


@command(session, "start", 'session start "Low tide"', argument("[title...]"), *RECORDING)
def start_session(desk: Desk, title: tuple[str, ...], **given: Any) -> Answer:
    """Open a game session."""
    return record(desk, desk.campaign.start_session, " ".join(title), **given)


@command(session, "end", "session end", *RECORDING)
def end_session(desk: Desk, **given: Any) -> Answer:
    """Close the game session, and print the seal for the players."""
    return record(desk, desk.campaign.end_session, **given)


@command(session, "list", "session list", PLAYERS)
def list_sessions(desk: Desk, players: bool) -> Answer:
    """List the game sessions."""
    found = desk.campaign.sessions(players=players)
    from tracker.wording import show_events

    return Answer(lambda: {"sessions": found}, lambda: show_events.sessions(desk.words, found), paged=True)


@command(root, "note", 'note "The sexton lies about the key"', argument("text..."), *RECORDING)
def note(desk: Desk, text: tuple[str, ...], **given: Any) -> Answer:
    """Write something in the log."""
    return record(desk, desk.campaign.note, " ".join(text), **given)
