"""`dispute`: a doubt is kept with its answer."""

import pytest


@pytest.fixture
def hit(gm):
    number = gm.event("injure ada 3")
    gm(f"dispute open {number} I was on the porch --by Pat")
    return number


def test_an_answer_closes_every_dispute_of_the_event(gm, hit):
    gm(f"dispute open {hit} So she was --by Sam")
    assert [one["opened"]["author"] for one in gm.json("dispute list")["disputes"]] == ["Pat", "Sam"]
    gm(f"dispute close {hit} She came in at the scream")
    assert gm("dispute list") == "No dispute is open."
    assert gm(f"explain {hit} --players").count("She came in at the scream") == 2
    assert "No dispute of" in gm.refused(f"dispute close {hit} again")
    assert "porch" in gm("undo", "dispute list")


@pytest.mark.parametrize("correction", ["undo {}", "amend {} --amount 1", "amend {} --who bram"])
def test_a_correction_closes_it_until_it_is_taken_back(gm, hit, correction):
    gm(f"{correction.format(hit)} --reason 'so she was' --by GM")
    assert "porch" not in gm("dispute list")
    assert "GM: so she was" in gm(f"explain {hit}")
    assert "porch" in gm("redo" if correction.startswith("undo") else "undo", "dispute list")


def test_a_retime_closes_the_dispute_of_its_wait(gm):
    wait = gm.event("wait 10d")
    assert "so long" in gm(f"dispute open {wait} so long", "dispute list")
    assert "so long" not in gm(f"retime {wait} 10m", "dispute list")
    assert "so long" in gm("undo", "dispute list")


@pytest.mark.parametrize("change", ["--note 'by the door'", "--secret --amount 1"])
def test_neither_a_note_nor_a_secret_change_closes_it(gm, hit, change):
    assert "porch" in gm(f"amend {hit} {change}", "dispute list")


def test_a_dispute_is_as_secret_as_its_event(gm):
    secret = gm.event("injure ada 1 --secret")
    gm(f"dispute open {secret} poisoned", f"dispute close {secret} venom")
    seen = gm("log --players") + gm("dispute list --players")
    assert "poisoned" not in seen and "venom" not in seen
    assert "venom" in gm(f"amend {secret} --no-secret", "log --players")


def test_a_dispute_needs_an_event_and_words(gm, hit):
    assert "no event" in gm.refused("dispute open 99 why")
    assert "part of a dispute" in gm.refused(f"dispute open {hit + 1} why")
    gm.refused(f"dispute open {hit} ' '")


def test_a_dispute_of_a_called_roll_closes_when_the_call_is_amended(gm):
    gm("fright ada ghoul --mod -4 --ask", "roll ada --roll 9", "dispute open 5 'it was only -1'")
    assert gm.json("dispute list")["disputes"]
    gm("amend 4 --mod -1")
    assert not gm.json("dispute list")["disputes"]
