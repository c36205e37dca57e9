"""`character import --update` takes what the file has changed, and leaves the GM's edits."""

from pathlib import Path


def imported(gm, row, options="--update"):
    Path("party.csv").write_text(f"name,st,hp,will,dr\nCleo,{row}\n")
    return gm(f"character import party.csv {options}")


def test_an_edit_stays_until_the_file_changes_that_value(gm):
    imported(gm, "10,10,11,1", "")
    gm("character edit cleo --will 14 --dr 1,skull=9 --secret")
    said = imported(gm, "11,10,11,2")
    assert "Strength 10 -> 11, Damage Resistance 1 -> 2" in said and "Will 14, not 11" in said
    sheet = gm.json("sheet cleo")
    assert (sheet["attributes"]["will"], sheet["dr"], sheet["pools"]["hp"]["max"]) == (14, "2,skull=9", 10)
    assert "skull" not in gm("log --players") + str(gm.json("log --players"))
    assert "Will 14 -> 12" in imported(gm, "11,10,12,2")
    assert "nothing new" in imported(gm, "11,10,12,2")
    gm("undo", "undo", "verify")
    assert gm.json("sheet cleo")["attributes"]["will"] == 14
