"""Names: how they are spelt, and who had which when."""

import pytest


@pytest.mark.parametrize(
    "line", ["character add {}", "character rename ada {}", "amend 2 --name {}", "condition add ada {}"]
)
def test_one_rule_holds_for_a_name_wherever_it_comes_in(gm, line):
    for blank in ("\u200b", "'\u3164 \u200d'"):
        assert "name is empty" in gm.refused(line.format(blank))
    number = gm.event(line.format("' Cy \u00a0  Qu\u200bill'"))
    assert gm.json(f"explain {number}")["told"]["inputs"]["name"] == "Cy Quill"


def test_a_past_view_goes_by_the_names_of_its_time(either):
    either("injure ada 3", "wait 1h", "character rename ada Cy", "character rename bram Ada")
    for past in ("--as-of 4", "--at 00:30", "--as-of 4 --players"):
        (one,) = either.json(f"status ada {past}")["characters"]
        assert (one["name"], one["pools"]["hp"]["now"]) == ("Ada", 7)
    assert either.json("status cy --as-of 4")["characters"][0]["name"] == "Ada"
    assert either.json("status ada")["characters"][0]["pools"]["hp"]["now"] == 10


def test_a_past_view_knows_a_name_that_was_amended_since(gm):
    gm("amend 2 --name Adele", "amend 3 --name Ada", "injure ada 3")
    assert [one["name"] for one in gm.json("status ada --as-of 3")["characters"]] == ["Ada"]


@pytest.mark.parametrize(
    "line",
    [
        "character rename bram Ada --at 00:10",
        "character add Ada --at 00:59",
        "amend 3 --name ADA",
        "amend 6 --at 00:10",
        "undo 5",
    ],
)
def test_no_two_share_a_name_at_any_time(gm, line):
    gm("wait 1h", "character rename ada Cy", "character rename bram Ada")
    if "rename" in line or "add" in line:
        gm("undo")
    assert "a character called" in gm.refused(line)
