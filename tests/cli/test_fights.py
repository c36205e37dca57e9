"""What the table reads during a fight."""

import pytest


@pytest.fixture
def fight(gm):
    """It is Ada's turn, in round 1."""
    gm("character add Ghoul --npc --dx 8 --sp 0 --dr 3", "battle start all", "next")
    return gm


def test_next_answers_in_a_line_or_two(fight):
    assert fight.raw("next").out == "#13 Round 1: Bram, HP 10/10, Dodge 8, Move 5\n"
    fight("injure ghoul 10")
    assert fight.raw("next").out == (
        "#15 Round 1: Ghoul, HP 0/10, Dodge 4, Move 3, wound shock -4, collapsing\n"
        "    owes 1 knockdown roll, 1 consciousness roll: `roll ghoul`\n"
    )


def test_ten_wounded_fighters_fit_a_small_screen(fight):
    fight("character add Cultist --npc --count 7", "battle start 'cultist*'", "injure all 8", *["next"] * 10)
    lines = fight.raw("initiative").out.splitlines()
    assert sum("HP 2/10" in line for line in lines) == 10
    assert len(lines) < 24 and max(map(len, lines)) <= 80


@pytest.mark.parametrize(
    ("typed", "choices"),
    [
        ("4 slash", "cr, cut, imp, pi-"),
        ("4 slash arm", "cr, cut, imp, pi-"),
        ("4 arm slash", "cr, cut, imp, pi-"),
        ("4 cut head", "torso, skull, eye"),
        ("2d+ cut", "2d, 1d-1"),
        ("'2d(0) cut'", "2, 10, 0.5 or inf"),
    ],
)
def test_a_bad_attack_is_refused_with_the_choices(gm, typed, choices):
    assert choices in " ".join(gm.refused(f"injure ada {typed}").split())


@pytest.mark.parametrize("typed", ["pi+ arm", "arm pi+", "large piercing left arm", "left arm large piercing"])
def test_the_type_and_the_location_come_in_either_order(gm, typed):
    assert "Ada takes 2 pi+ to the arm" in gm(f"injure ada 2 {typed}")


def test_explain_shows_each_step_of_a_hit(fight):
    spell = fight.json("cast ada Armor 1 --on ghoul --mod dr=2")["events"][1]
    said = fight(f"explain {fight.event('injure ghoul 9(2) cut arm')}")
    assert f"+9 damage -3 DR -2 Armor from #{spell} " in said
    assert "+3 divisor 2 +3 cut x1.5 -4 more than cripples the arm" in said
    assert "HP 10 -> 4/10" in said


def test_a_replay_goes_round_by_round_without_the_empty_turns(fight):
    fight("injure ghoul 5 cr", *["next"] * 4, "injure ghoul 6 cr")
    said = fight("replay")
    steps = ["Round 1", "Ada has the turn", "takes 5 cr", "Round 2", "Bram has the turn", "takes 6 cr"]
    assert sorted(steps, key=said.index) == steps
    assert said.count("has the turn") == 2


def test_the_dead_are_shown_as_dead_only(fight):
    fight("injure ghoul 12", "condition add ghoul prone", "kill ghoul")
    for line in ("status ghoul", "initiative"):
        said = fight(line).partition("Ghoul")[2]
        assert "dead" in said and not any(word in said for word in ("collapsing", "fighting", "prone", "owes"))
    assert "collapsing" in fight.character("Ghoul")["states"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("lose ghoul 3 sp", "changes nothing"),
        ("scar ghoul 1", "changes nothing"),
        ("injure ghoul 3 cut", "no injury"),
        ("injure ghoul 3 fat", "no injury"),
        ("injure ghoul 3", "DR did not count"),
        ("set ghoul hp --to -50", "kill"),
        ("cast ada Armor 3 --on bram", "nothing was put on Bram"),
    ],
)
def test_a_command_that_does_less_than_it_seems_to_says_so(fight, line, said):
    assert said in fight(line)


@pytest.mark.parametrize("undos", [["undo 16", "undo 17"], ["undo 16 17"], ["undo 17", "undo 16"]])
def test_a_round_goes_with_its_last_turn_in_whatever_order_they_are_undone(fight, undos):
    fight("next", "next")
    before = fight.json("status")
    assert "#16 Round 2: Ada" in fight("next")
    fight("next", *undos)
    assert [fight.json("status")[key] for key in ("time", "turn")] == [before["time"], before["turn"]]
    fight("redo 17", "verify")
    assert (fight.json("status")["time"], fight.json("status")["turn"]) == (1, {"name": "Bram", "round": 2})


def test_whoever_retired_in_a_battle_comes_back_to_it_only_while_it_lasts(fight):
    fight("character retire bram", "character unretire bram")
    assert "fighting" in fight.character("Bram")["states"]
    fight("character retire bram", "battle end", "character unretire bram")
    assert (fight.character("Bram")["states"], fight.pool("Bram", "sp")) == ([], fight.pool("Ada", "sp"))
    assert "Round 1: Ada" in fight("battle start ada", "next")


def test_joining_yesterdays_battle_is_remarked_on(fight):
    assert "still open for Ghoul" in fight("battle end party", "wait 1d", "battle start party")


def test_a_past_view_has_the_turn_of_someone_who_retired_on_it(fight):
    retired = fight("next") and fight.event("character retire bram")
    then = fight.json("status")["turn"]
    fight("next", "next")
    assert fight.json(f"status --as-of {retired}")["turn"] == then == {"name": "Bram", "round": 1}


def test_what_a_sheet_adds_to_damage_is_named(gm):
    assert "The rest stays with you: fragmentation 3d, explosion." in gm('injure ada "1 [3d] cr ex"')


def test_a_turn_says_which_conditions_it_ended(gm):
    assert "Bram: ward ends" in gm("battle start", "next", "condition add bram ward --for 1r", "next", "next")
