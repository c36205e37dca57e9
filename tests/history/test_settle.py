"""`roll` without dice gives what settling the oldest, one at a time, would give."""

from random import Random

import pytest

from tests.support import invoke
from tracker.exchange.script import split


@pytest.mark.parametrize(
    ("lines", "seed", "rolled"),
    [
        # The Breaking Point takes the maximum to 0, so the Crisis roll no longer lapses.
        ("character edit ada --will 4; lose ada 4 sp; lose ada 3 sp; heal ada 9 sp; roll ada", 0, "breaking crisis"),
        # Healing moves the death roll to the next injury, and the dead owe no more.
        (
            "set ada sp --to 1; lose ada 1 sp; injure ada 20; waive ada --kind death; injure ada 9; rest 1d --tense;"
            "injure ada 1; injure ada 1; rest 1d --tense; roll ada",
            6,
            "crisis healing death",
        ),
        # The stability roll lets SP climb above 0, and the second Crisis roll lapses.
        (
            "lose ada 10 sp; set ada sp --to -9; rest 33h; lose ada 1 sp; rest 1h; roll ada --mod 6",
            0,
            "crisis stability lsp",
        ),
        # A house rule that came after the character's last event is what makes the roll fall due.
        ("set ada sp --to -12; rules set crisis-recovery anytime; wait 1d; roll ada", 0, "stability"),
    ],
)
def test_one_result_changes_what_else_is_rolled(gm, lines, seed, rolled):
    *before, roll = lines.split(";")
    gm(*before)
    assert invoke("--db", gm.db, *split(roll), dice=Random(seed)).code == 0
    assert [line["inputs"]["check"] for line in gm.json("log --kind roll")["log"]] == rolled.split()
    assert gm.character("Ada")["owed"] == {}
