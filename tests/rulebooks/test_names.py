"""A name that a rulebook may give never collides with one of the program's."""

from pathlib import Path

import click
import pytest

from tests.rulebooks.diving import DIVING
from tests.support import Gm
from tracker import Refusal
from tracker.cli.main import VOCABULARY
from tracker.commands.declare import INPUT
from tracker.rules.formulas import key_of, plain_name
from tracker.rules.registry import of_rulebooks
from tracker.rules.rulebook import names
from tracker.rules.rulebook.reader import as_stored, read

TEXT = as_stored(DIVING.read_text(encoding="utf-8"))
BOOK, SYSTEM = read(TEXT), of_rulebooks((TEXT,))


def allowed(check, candidates):
    found = set()
    for name in candidates:
        try:
            found.add(check(name))
        except Refusal:
            continue
    return found


def options(path):
    params = VOCABULARY.params(VOCABULARY.offered(SYSTEM)[path], SYSTEM)
    return [param for param in params if isinstance(param, click.Option)]


def spellings(params):
    return {word[2:] for param in params for word in (*param.opts, *param.secondary_opts) if word.startswith("--")}


def test_no_action_can_take_a_shared_command_or_kind():
    first_words = {path.split()[0] for path in (*VOCABULARY.offered(SYSTEM), *VOCABULARY.listed)}
    assert first_words - names.COMMANDS == {*BOOK.actions}
    assert allowed(names.for_an_action, {*SYSTEM.kinds, VOCABULARY.root.name}) == {*BOOK.actions}


def test_no_input_can_take_an_attribute_of_its_event():
    classes = [cls for cls in SYSTEM.events if hasattr(cls, "inputs")]
    attributes = {name for cls in classes for name in dir(cls)}
    # An input brings fields for its dice.
    stems = {name.removesuffix("_dice").removesuffix("_faces") for name in attributes}
    public = {name for name in attributes | stems if not name.startswith("_")}
    inputs = {key for action in BOOK.actions.values() for key in action.keys}
    assert set(map(key_of, allowed(names.for_an_input, map(plain_name, public)))) == inputs


def test_no_input_or_stat_can_take_a_shared_option():
    amend = options("amend")
    of_amend = spellings(one for one in amend if not one.name.startswith(INPUT))
    of_amend |= {word[2:] for one in amend for word in one.secondary_opts} - {"no-hasty"}
    assert allowed(names.for_an_input, spellings(options("pry")) | of_amend) == {"silt", "eels"}
    on_sheet = spellings(options("character add") + options("character edit")) | of_amend
    assert allowed(lambda name: names.for_a_number(name, True), on_sheet) == {"lungs", "grit", "tank-size"}


@pytest.mark.parametrize(
    ("name", "on", "off"), [("sure-hit", "--sure-hit", "--no-sure-hit"), ("start", "--start yes", "--start no")]
)
def test_a_switch_can_be_given_and_amended_whatever_its_name(name, on, off):
    does = f"score_so_far += {name.replace('-', '_')}"
    Path("b.toml").write_text(f'name = "b"\n[pools.score-so-far]\n[actions.shoot]\nflags.{name} = ""\ndoes = "{does}"')
    gm = Gm("b.db")
    gm("init Test --system b.toml", "character add Ada")
    for line, now in ((f"shoot ada --{name}", 1), (f"amend 3 {off}", 0), (f"amend 4 {on}", 1)):
        gm(line)
        assert gm.pool("Ada", "score-so-far") == f"{now}/None"
