"""Random campaigns of diving.toml, against a model that steps through time."""

import os
from contextlib import suppress
from random import Random

import pytest

from tests.campaigns import NAMES, picture, started, take
from tests.rulebooks.diving import DIVING, a_dive
from tests.rulebooks.model import Diver
from tests.support import Gm
from tracker import Campaign, Refusal

SEEDS = int(os.environ.get("TRACKER_MODEL_SEEDS", 6))
NO_RULE = ("init", "wait", "session-end", "battle-end", "round", "turns-join")
RARE = {"scarred", "breathless", "slept", "slept on", "overslept", "surfaced narked", "gasp", "dream", "drowned"}


def play(campaign, random):
    """Rolls are made at once in some campaigns, and pile up in others."""
    eagerness = random.choice((1, 0.1))
    campaign.add_character("Ada", {"grit": random.randint(1, 7)})
    for _ in range(90):
        steps = [a_dive(random, "Ada", random.choice(("lamp", "lamp", "numb", "submerged")))]
        if random.random() < 0.04:
            steps = [("start_battle", ("Ada",), {}), *[("next_turn", (), {})] * 3, ("end_battle", (), {})]
        for step in steps:
            take(campaign, step)
        if random.random() < eagerness:
            take(campaign, ("roll", ("Ada",), {}))
    with suppress(Refusal):
        campaign.roll("Ada")


def compare(campaign):
    lines = sorted((line for line in campaign.log() if line.event.kind not in NO_RULE), key=lambda line: line.id)
    diver = Diver([(line.time, line.event) for line in lines if line.event.kind == "roll"])
    events = [line for line in lines if line.event.kind != "roll"]
    for line, following in zip(events, [*events[1:], None], strict=True):
        diver.live_until(line.time)
        diver.happen(line.event.kind, line.event)
        diver.settle()
        end = following.time if following else campaign.status().time
        for time in sorted({line.time, (line.time + end) // 600 * 300} - {end} if following else {end}):
            diver.live_until(max(time, line.time))
            (ada,) = campaign.status("Ada", at=diver.time).characters
            found = {name: tuple(pool) for name, pool in ada.pools.items()}, {*ada.states} - {"fighting"}
            assert found == ({name: (now, diver.top(name)) for name, now in diver.pools.items()}, diver.states), line
            assert ({*ada.conditions}, ada.owed) == ({*diver.conditions}, {}), line
    assert not diver.results
    return diver.seen


def test_the_engine_agrees_with_the_model(tmp_path):
    seen = set()
    for seed in range(SEEDS):
        print("seed", seed)
        with Campaign.create(tmp_path / f"{seed}.db", "Dive", system=DIVING, dice=Random(seed)) as campaign:
            with campaign.transaction():
                play(campaign, Random(seed))
            seen |= compare(campaign)
    assert seen >= RARE | {"frozen", "claimed", "next"}


@pytest.mark.parametrize("how", ["wait", "rest"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_splitting_a_wait_or_a_rest_at_any_second_changes_nothing(new_file, seed, how):
    parts, pictures = [Random(seed + n).randint(1, 9 * 10**n) for n in (3, 1, 4, 3, 5)], []
    for lengths in ([sum(parts)], parts):
        random = Random(seed)
        with started(new_file("diving"), seed) as campaign, campaign.transaction():
            for _ in range(40):
                take(campaign, a_dive(random, random.choice(NAMES)))
            for seconds in lengths:
                campaign.wait(seconds) if how == "wait" else campaign.rest(seconds, NAMES)
            pictures.append(picture(campaign))
    assert pictures[0] == pictures[1]


def test_the_script_of_a_rest_comes_a_thousand_times_and_no_more(new_file):
    gm = Gm(new_file("diving"))
    gm("character add Ada", "rest 10y")
    assert gm.pool("Ada", "salvage") == "1000/None"


def test_the_script_of_a_sheet_leaves_the_count_of_a_pool_that_a_condition_has_raised(new_file):
    gm = Gm(new_file("diving"))
    gm("character add Ada", "condition add ada stout --mod warmth=5", "wait 10m", "character edit ada --grit 6")
    gm("wait 15m")
    assert (gm.pool("Ada", "warmth"), gm.pool("Ada", "favour")) == ("14/17", "2/3")
