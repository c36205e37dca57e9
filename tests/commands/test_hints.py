"""A hint's command, typed as it stands, does what the hint says."""

import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.campaigns import Story, a_correction, started
from tracker import Refusal
from tracker.commands import Asker, interpret
from tracker.exchange.script import split
from tracker.rules.hints import commands_in


def follow(gm, line, beginning):
    """Types what the answer shows, having checked that its data says the same."""
    (hint,) = (one for one in gm.json(line)["hints"] if one["text"].startswith(beginning))
    shown = [one for one in re.findall("`([^`]*)`", hint["text"]) if " " in one]
    assert [split(one) for one in shown] == [[word.lower() for word in words] for words in hint["commands"]]
    gm(*shown)


def test_a_rest_that_was_cut_short_in_the_past_is_resumed_there(gm):
    gm("injure ada 5", "rest 7d")
    follow(gm, 'injure ada 1 --at "day 2 12:00"', "The rest is cut short")
    assert (gm.json("status")["time"], gm.character("Ada")["owed"]) == (7 * 86_400, {"healing": 6})


def test_leaving_a_place_of_dread_gives_the_rest_its_worth(gm):
    gm("spend party 3 fp", "dread enter")
    follow(gm, "rest 1h", "In a place of dread")
    assert gm.pool("Ada", "fp") == gm.pool("Bram", "fp") == "10/10"


def test_a_slip_in_a_threat_is_mended_for_everyone(gm):
    gm("fright party ghoul")
    follow(gm, "fright party gholu", "'gholu'")
    assert [threat["name"] for threat in gm.json("stats")["threats"]] == ["ghoul"]


def test_what_follows_from_a_secret_is_secret(gm):
    follow(gm, "set ada hp --to -10 --secret", "That HP is deadly")
    assert "dead" in gm.character("Ada")["states"] and "dead" not in gm.character("Ada", "--players")["states"]


def test_an_amended_hit_is_given_its_type(gm):
    gm("character edit ada --dr 2", "injure ada 3")
    follow(gm, "amend 5 --amount 4", "With no type")
    assert gm.pool("Ada", "hp") == "8/10"


def holds(campaign, text):
    """Tries each of its commands as a dry run."""
    for words in commands_in(text):
        before = campaign.status()
        done = interpret(campaign, Asker(), [*words, "--dry-run"]).json
        changed = [change["after"] for change in done["changes"] if change["after"]]
        if words[0] not in ("undo", "redo"):
            assert done["time"] == before.time, text
        if words[0] == "rest":
            assert not changed or "--after" in words or all("resting" in one["states"] for one in changed), text
        if words[0] == "roll":
            assert not any(one["owed"] for one in changed), text


@pytest.mark.parametrize("system", ["gurps", "prime"])
@given(seed=st.integers(0, 10**6))
def test_every_hints_command_is_accepted_and_leaves_the_clock(new_file, system, seed):
    random = Random(seed)
    with started(new_file(system), seed) as campaign, campaign.transaction():
        story = Story(random, system)
        for _ in range(50):
            method, arguments, options = a_correction(random, campaign) if random.random() < 0.5 else story.step()
            try:
                done = getattr(campaign, method)(*arguments, **options)
                hints = [
                    *done.notices,
                    *(campaign.system.settle_hint(c.after) for c in done.changes if c.after and c.after.owed),
                ]
            except Refusal as refusal:
                hints = [refusal.typed[1]]
            for text in hints:
                # The second of these two can follow only once the first is done.
                if "--absorb" not in text:
                    holds(campaign, text)
