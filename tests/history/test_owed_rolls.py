"""Undoing any correction gives back the state before it, in campaigns that are thick with rolls of every kind."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.campaigns import NAMES, a_correction, picture, started, take

pytestmark = pytest.mark.usefixtures("snapshots_close_together")
LENGTHS = ("10m", "40m", "2h", "20h", "2d")


def grim_steps(random, campaign):
    who, at = random.choice(NAMES[:2]), {"at": random.randint(0, campaign.status().time)}
    mortal_wound = [("set_pool", (who, "hp", 1), at), ("injure", (who, 11), at), ("roll", (who, "death"), {"roll": 11})]
    fight = [("start_battle", (who,), {}), ("next_turn", (), {}), ("injure", (who, 10, "cr"), {})]
    fight += [("roll", (who, "knockdown"), {"roll": 11}), *[("next_turn", (), {}), ("roll", (who,), {})] * 3]
    patched_up = [("remove_condition", (who, "dead,mortally-wounded"), {}), ("set_pool", (who, "hp", 5), {})]
    return random.choice(
        [
            *[[("wait", (random.choice(LENGTHS),), {})]] * 4,
            *[[*patched_up, ("rest", (random.choice(LENGTHS[2:]), who), {})]] * 3,
            [("rest", ("3d", who), at)],
            *[mortal_wound] * 2,
            *[[("roll", (who, "survival"), {"roll": random.choice((9, 9, 15))})]] * 3,
            *[patched_up] * 2,
            [("lose", (who, random.choice((6, 20, 20)), "sp"), at)],
            [("injure", (who, 1), at)],
            [("fright", (who, "rats"), {"ask": True}), ("check", (who, "dx"), {"ask": True})],
            [*fight, ("end_battle", (), {})],
            *[[("roll", ("all",), {})]] * 3,
        ]
    )


def corrections(campaign, seed):
    """Yields what each correction recorded, with how things stood before it."""
    random = Random(seed)
    for _ in range(30):
        for step in grim_steps(random, campaign):
            take(campaign, step)
        waits = [line.id for line in campaign.log(kind="wait")] or [1]
        retime = ("retime", (random.choice(waits), random.choice(LENGTHS)), {"absorb": random.random() < 0.5})
        before = picture(campaign)
        if random.random() < 0.5 and (done := take(campaign, random.choice((retime, a_correction(random, campaign))))):
            yield done, before


def test_these_campaigns_settle_every_kind_of_roll(new_file):
    kinds = set()
    for seed in range(6):
        with started(new_file(), seed) as campaign, campaign.transaction():
            list(corrections(campaign, seed))
            kinds |= {line.event.check for line in campaign.log(kind="roll")}
    assert kinds == set(campaign.system.rolls)


@given(st.integers(0, 10**6))
def test_undoing_a_correction_gives_back_the_state_before_it(new_file, seed):
    with started(new_file(), seed) as campaign, campaign.transaction():
        for done, before in corrections(campaign, seed):
            if done.lines[0].standing != "correction":
                after = picture(campaign)
                campaign.undo()
                assert picture(campaign) == before
                campaign.redo()
                assert picture(campaign) == after
        assert campaign.verify().ok
