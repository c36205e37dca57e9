import pytest

from tests.exchange.samples import gca5, gca5_character, saved

TRAITS = "<trait><name>Fearlessness</name><level>2</level></trait><trait><name>Combat Reflexes</name></trait>"


def test_each_character_gives_its_scores(gm):
    cleo = gca5_character("Cléo &amp; Co", TRAITS, Fright_Check=18, Energy_Reserve=5, Sanity=0)
    saved("a.gca5", "\ufeff" + gca5(cleo, gca5_character("Dov", ST=13, Quintessence=0)))
    said = gm("character import a.gca5")
    cleo, dov = gm.json("sheet cléo,dov")["sheets"]
    assert cleo["attributes"] == {"st": 12, "dx": 11, "iq": 14, "ht": 11, "will": 13, "per": 9, "qn": 10}
    assert (cleo["name"], cleo["fearlessness"], cleo["combat_reflexes"]) == ("Cléo & Co", 2, True)
    assert [gm.pool("Dov", pool) for pool in ("hp", "fp", "qp")] == ["13/13", "8/8", "10/10"]
    assert (dov["attributes"]["st"], dov["fearlessness"]) == (13, 0)
    assert "'Energy Reserve' is left out" in said and "+1 is left out" in said and "Sanity" not in said


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Encoding=UTF-8\r\n[Engine]\r\nversion(3)\r\n", "GCA4"),
        (gca5(), "no character"),
        (gca5("<character><name>Cleo</name></character>"), "no computed attributes"),
        (gca5(gca5_character(ST="strong")), "ST is 'strong'"),
        (gca5(gca5_character())[:-20], "damaged"),
        (gca5(gca5_character("&cleo;")), "undefined entity"),
        ('<!DOCTYPE gca5 [<!ENTITY a "aaaa">]><gca5>&a;</gca5>', "DOCTYPE"),
        (gca5("<a>" * 100 + "</a>" * 100), "nested over 100"),
        (gca5("<character/>" * 10_001), "10,001 entries"),
        (gca5("<a/>" * 1_000_000), "1,000,000 XML tags"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_file_that_cannot_be_read_is_refused(gm, content, cause):
    assert cause in gm.refused(f"character import {saved('a.gca5', content)}")


@pytest.mark.parametrize(("inactive", "counted"), [("yes", [False, "none"]), ("", [True, "diffuse"])])
def test_what_is_switched_off_does_not_count(gm, inactive, counted):
    mark = f"<extended><extendedtag><tagname>inactive</tagname><tagvalue>{inactive}</tagvalue></extendedtag></extended>"
    traits = f"<trait><name>Combat Reflexes</name>{mark}</trait><trait><name>Injury Tolerance</name>"
    traits += f"<modifiers><modifier><name>Diffuse</name>{mark}</modifier></modifiers></trait>"
    gm(f"character import {saved('a.gca5', gca5(gca5_character(advantages=traits)))}")
    assert [gm.json("sheet cleo")[key] for key in ("combat_reflexes", "tolerance")] == counted
