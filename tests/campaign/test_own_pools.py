"""A table's own pools: what is refused, what stays secret, and what their history says."""

import pytest

from tests.campaign.test_players import everything_for_players


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *((name, "cannot be a name") for name in ("9mm", "a+b", "x" * 41)),
        *((name, "has a meaning in formulas") for name in ("hour", "if", "max-luck")),
        *((name, "already") for name in ("hp", "will", "dodge", "x --state 'dead<1'")),
        ("x --max wil", "Did you mean will?"),
        ("x --max hp", "There is no 'hp'"),
        ("x --max 2d6", "no dice or units"),
        ("x --max 1.5", "Use whole numbers"),
        ("x --max '3 +'", "cannot be read"),
        ("x --max 'will ** 2'", "cannot stand in a formula"),
        ("x --max will.real", "cannot stand in a formula"),
        ("x --max 'min(3)'", "two numbers or more"),
        ("x --max \"has('lit')\"", "Only `while` can name a condition"),
        (f"x --max {'(' * 21}1{')' * 21}", "over 20 deep"),
        (f"x --max {'1+' * 60}1", "over 50 steps"),
        ("x --max x", "circle"),
        ("x --state empty", "is unclear"),
        ("x --recovers '1 per 1h'", "a tally, which cannot recover"),
        ("x --max 3 --recovers fast", "is not a rate"),
        ("x --max 3 --recovers '1 per 1h' --drains '1 per 1h'", "both recovers and drains"),
        ("x --max 3 --resting", "Give one of those too"),
        ("x --max 3 --refills dawn", "no time to refill"),
        ("x --max 3 --drains '1 per 1h' --while 'x = 1'", "Write == to compare"),
        ("x --max 3 --drains '1 per 1h' --while 'x % 2 == 1'", "can do no sums"),
    ],
)
def test_a_bad_definition_is_refused_with_its_cause(gm, options, cause):
    assert cause in " ".join(gm.refused(f"pool add ada {options}").split())


@pytest.mark.parametrize(
    "lines", ["pool add ada taint --max 5 --secret; {}", "pool add ada taint --max 5; {}; amend 4 --secret"]
)
@pytest.mark.parametrize(
    "naming",
    [
        "condition add ada charm --mod taint=2; condition remove ada charm",
        "cast ada Ward 1 --mod taint=2",
        "pool add ada calm --max 3 --drains '1 per 1h' --while 'taint > 2'",
    ],
)
def test_whatever_names_a_secret_pool_is_secret(gm, lines, naming):
    gm(*lines.format(naming).split(";"), "character add Cy --like ada")
    assert "taint" not in everything_for_players(gm, range(1, 12)).lower()
    gm(f"amend {gm.json('pool list ada')['pools'][0]['event']} --no-secret")
    assert len(gm.json("log --players --search taint --who ada")["log"]) > 1


def test_the_gm_hears_when_a_new_definition_reveals_a_pool(gm):
    assert "was secret" not in gm("pool add ada taint --secret", "pool add ada taint --max 5 --secret")
    assert "Taint was secret" in gm("pool add ada taint --max 6")


def test_a_ledger_takes_a_name_as_it_was_typed(gm):
    assert "-2 = 4/6" in gm("pool add ada 'Lamp Oil' --max 6", "spend ada 2 lamp_oil", "audit ada 'Lamp Oil'")


def test_a_reward_is_no_hit(gm):
    assert "Hit hardest" not in gm("pool add party points", "gain ada 5 points", "stats")


def test_a_state_is_found_after_its_pool_is_gone(gm):
    gm("pool add ada ammo --max 1 --state 'empty<=0'", "spend ada 1 ammo", "wait 1h", "pool remove ada ammo")
    assert "day 1 00:00 to day 1 01:00" in gm("log --state empty")


def test_getting_a_pool_again_is_no_gain(gm):
    gm("pool add ada ammo --max 6", "spend ada 4 ammo", "pool remove ada ammo", "pool add ada ammo --max 6")
    ada = gm.json("stats")["characters"][0]
    assert (ada["lost"]["ammo"], ada["gained"]["ammo"]) == (4, 0)


def test_a_pool_that_another_names_comes_and_goes_like_any_other(gm):
    gm("pool add ada food --max 3", "pool add ada calm --max 3 --drains '1 per 1h' --while 'food == 0'")
    gm("pool remove ada food", "pool add ada food --max 3")
    assert (gm.pool("Ada", "food"), gm.json("stats")["characters"][0]["lost"]["food"]) == ("3/3", 0)


def test_a_players_copy_tells_a_pool_that_goes_from_a_character_who_does(gm):
    gm("session start", "pool add ada ammo --max 6", "pool remove ada ammo")
    seal = gm.json("export copy.jsonl --players")["seal"]
    assert "no more Ammo" in gm(f"verify copy.jsonl --seal {seal} --session 1")
