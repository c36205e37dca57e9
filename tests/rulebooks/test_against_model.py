"""Random campaigns of diving.toml, against a model that steps through time."""

import os
from contextlib import suppress
from random import Random

from tests.campaigns import take
from tests.rulebooks.diving import DIVING, a_dive
from tests.rulebooks.model import Diver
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
