"""What a program that calls `Campaign` can get wrong."""

import pytest

from tracker import Campaign, Refusal


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda c: c.record("fright", "ada", {"roll": 3, "faces": (6, 6, 6)}), "`faces` is filled in"),
        (lambda c: c.record("injure", "ada", {"amount": 3, "dice": "1d"}), "`dice` is filled in"),
        (lambda c: c.record("injure", "ada", {}), "No amount"),
        (lambda c: c.record("spend", "ada", {"amount": 1}), "pool"),
        (lambda c: c.injure("ada", 1.5), "1.5 is not an amount"),
        (lambda c: c.fright("ada", roll=9.5), "not a whole number"),
        (lambda c: c.end_session(at=0), "takes no `at`"),
        (lambda c: c.wait("1h", at=0), "takes no `at`"),
        (lambda c: c.note("late", after=2), "takes no `after`"),
    ],
)
def test_a_call_that_makes_no_sense_is_refused(gm, call, cause):
    gm("session start", "wait 1h")
    with Campaign.open(gm.db) as campaign:
        seal = campaign.seal()
        with pytest.raises(Refusal, match=cause):
            call(campaign)
        assert campaign.seal() == seal


@pytest.mark.parametrize(
    ("call", "hint"),
    [
        (lambda c: c.note("x", by="\u200b"), "Give `by=NAME`, or set TRACKER_USER."),
        (lambda c: c.add_character("Ogre", {"hp": 20}), "The GM can waive the limit, on the record, with `force`."),
        (
            lambda c: c.backup("campaign.db") and c.backup("campaign.db"),
            "Choose another name, or give `overwrite=True`.",
        ),
        (lambda c: c.fright("ada", "Bram"), "Give several characters as a list, or say sure=True."),
    ],
)
def test_a_program_is_told_of_keywords_and_not_of_options(gm, call, hint):
    with Campaign.open(gm.db) as campaign, pytest.raises(Refusal) as caught:
        call(campaign)
    assert caught.value.hint == hint


def test_every_public_member_says_what_it_does():
    assert [name for name in vars(Campaign) if not name.startswith("_") and not getattr(Campaign, name).__doc__] == []
