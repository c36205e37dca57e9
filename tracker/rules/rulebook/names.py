"""The names that a rulebook cannot give. Format 1 fixes them, so a later release may take none away or add any."""

from tracker.errors import Refusal
from tracker.rules.formulas import key_of
from tracker.rules.pool_definitions import must_be_a_name
from tracker.rules.rulebook.events import may_be_an_input


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What scripts have.
OF_SCRIPTS = _words("roll target passed margin critical score rested")
# The states that every game has.
STATES = _words("dead away resting fighting")
# The options that any command may have.
OPTIONS = _words("at after note by secret private dry-run full json help who reason ask mod")
# Those of `character add`, and the keys beside which `sheet --json` has the traits.
OF_SHEETS = _words("name npc force like count skill attributes derived points pools")
# The switches of `amend` that have a `--no-` form.
NEGATIVES = _words("no-secret no-npc no-force no-resting no-hold no-shake-off")
# The first words of the commands, and the kinds of event, that every game has or may come to have.
COMMANDS = _words(
    """amend audit away back backup battle calendar character condition demo dice discord dispute edition exit explain
    export gain group heal help import init initiative kill log lose next note play pool quit rebuild recap redo repeat
    replay report rest restore retime roll round rulebook rules run seal seat serve session set sheet spend stats status
    table tracker turns undo verify wait waive"""
)
# Those that begin the kinds of several events, such as `battle-start`.
GROUPS = _words("battle calendar character condition dispute group pool rulebook rules session turns")


def _refuse(name: str, why: str) -> Refusal:
    return Refusal(f"The name {name!r} is {why}.", "Choose another.")


def for_a_number(name: str, on_the_sheet: bool) -> str:
    must_be_a_name(name)
    if name in OF_SCRIPTS | STATES | {"amount", "before"}:
        raise _refuse(name, "one that every game has")
    if on_the_sheet and name in OPTIONS | OF_SHEETS | NEGATIVES:
        raise _refuse(name, "an option of `character add`, or a heading of the sheet")
    return name


def for_an_action(name: str) -> str:
    must_be_a_name(name)
    if name in COMMANDS or name.partition("-")[0] in GROUPS or name.endswith("-call"):
        raise _refuse(name, "kept for a command that every game has")
    return name


def for_an_input(name: str) -> str:
    must_be_a_name(name)
    if name in OF_SCRIPTS | OPTIONS | NEGATIVES or not may_be_an_input(key_of(name)):
        raise _refuse(name, "one that every action has")
    return name
