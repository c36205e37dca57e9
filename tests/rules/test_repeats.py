"""Conditions that repeat. cases/repeats.txt has the worked cases, and the laws' random campaigns have repeats too."""

from random import Random

import pytest

from tracker.rules import events as ev
from tracker.rules.pool_events import PoolAdded
from tracker.rules.registry import system_named
from tracker.systems.gurps.events import Lost, Rested


def an_event(random):
    pool, amount = random.choice(("hp", "fp", "qp", "qp", "sp", "oil")), random.choice(("1", "1", "3", "1d"))
    moves = {"gain": f"{amount} {pool}"} if random.random() < 0.4 else {"lose": f"{amount} {pool}"}
    length = random.choice(({}, {}, {"seconds": random.randint(1, 300)}, {"times": random.randint(1, 9)}))
    hold = "lose" in moves and random.random() < 0.4
    repeating = ev.ConditionAdded(
        random.choice("abc"), every=random.choice((1, 2, 7, 50)), hold=hold, **moves, **length
    )
    pace = {random.choice(("recovers", "drains")): f"1 per {random.choice((3, 40))}s"}
    return random.choice(
        [
            *[repeating] * 3,
            ev.ConditionAdded("charm", {"oil": 2}, random.randint(1, 200)),
            PoolAdded("oil", max="4", refills=random.choice(("", "2m")), **pace),
            Lost(random.randint(1, 12), pool=pool, held_by=random.choice((None, "a"))),
            ev.Healed(20, pool=pool),
            *[Rested(random.randint(1, 900))] * 2,
        ]
    )


@pytest.mark.parametrize("seed", range(30))
def test_one_wait_gives_what_a_second_at_a_time_does(seed):
    """A wait of one second passes over nothing, and owes nothing in closed form."""
    random, engine = Random(seed), system_named("gurps")
    at_once, stepped = both = [engine.game.state(edition=2, recovery_edition=2) for _ in range(2)]
    rates = [ev.RuleSet(f"{pool}-every", "13s") for pool in ("fp", "qp", "sp")]
    events = [ev.CharacterAdded("Troll", sheet={"st": 90}), *rates, *(an_event(random) for _ in range(12))]
    for number, event in enumerate(events, 2):
        for c in both:
            engine.apply(c, event, number, None)
        end = at_once.time + random.choice((1, 20, 150, 400))
        engine.advance(at_once, end, None)
        while stepped.time < end:
            engine.advance(stepped, stepped.time + 1, None)
        assert at_once == stepped, events[: number - 1]


def test_the_ledger_names_the_cause_unless_it_is_secret(gm):
    gm("condition add ada hungry --every 8h --lose 1fp", "condition add ada leech --every 9h --lose 1fp --secret")
    assert "FP 10 -> 8/10" in gm("wait 9h")
    assert "hungry" in gm("audit ada") and "leech" in gm("audit ada")
    assert "hungry" in gm("audit ada --players") and "leech" not in gm("audit ada --players")


def test_a_secret_conditions_rolls_are_secret_and_so_are_those_that_it_calls_for(gm):
    gm("condition add ada curse --every 1h --times 1 --resist will --lose 10sp --secret", "wait 1h")
    assert gm.character("Ada", "--players")["owed"] == {}
    gm("roll ada --roll 16")
    assert gm.character("Ada")["owed"] == {"crisis": 1} and gm.character("Ada", "--players")["owed"] == {}
    gm("roll ada --roll 15")
    shown = gm("log --players") + gm("audit ada --players") + gm("stats --players")
    assert not [word for word in ("curse", "rolled", "Crisis roll", "afflicted") if word in shown]


def test_a_repeat_on_a_secret_pool_is_secret(gm):
    gm("pool add ada taint --secret", "condition add ada marked --every 1h --gain 1taint", "wait 2h")
    assert gm.pool("Ada", "taint") == "2/None"
    assert "marked" not in gm("log --players") + gm("status --players")


def test_a_condition_says_so_when_it_has_had_all_its_repeats(gm):
    gm("condition add ada itch --every 1s --resist ht --shake-off")
    assert "After 10,000 repeats, itch ends for Ada" in gm("wait 1y")
    assert gm.character("Ada")["owed"] == {"repeat": 10_000}


def test_only_the_repeats_that_change_a_pool_count_towards_that_limit(gm):
    gm("pool add ada rust", "condition add ada damp --every 1h --gain 1rust")
    gm("condition add ada regenerating --every 1s --gain 1hp")
    assert "After 10,000 repeats, damp ends for Ada" in gm("wait 2y")
    ada = gm.character("Ada")
    assert (ada["pools"]["rust"]["now"], ada["conditions"]) == (10_000, ["regenerating"])
