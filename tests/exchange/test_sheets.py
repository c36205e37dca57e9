import pytest

from tests.exchange.samples import actor, gcs, saved
from tests.support import Gm

PARTY = "Name,ST,Will,HP,Fearlessness,Combat Reflexes,NPC\nInés O'Neil,9,14,,2,no,no\nSexton,13,9,15,,yes,yes\n"


def test_a_gcs_sheet_gives_its_computed_values(gm):
    traits = [
        {"name": "Race", "children": [{"name": "Combat Reflexes"}, {"name": "Unfazeable"}]},
        {"name": "Fearlessness", "levels": 1, "calc": {"current_level": 2}},
        {"name": "Curse", "disabled": True, "children": [{"name": "Fearlessness", "levels": 2}]},
    ]
    said = gm(f"character import {saved('a.gcs', gcs('Cleo ', traits=traits))}")
    sheet = gm.json("sheet cleo")
    assert sheet["attributes"] == {"st": 12, "dx": 11, "iq": 14, "ht": 11, "will": 13, "per": 12, "qn": 10}
    assert (sheet["fearlessness"], sheet["combat_reflexes"], gm.pool("Cleo", "hp")) == (2, True, "9/12")
    assert "Unfazeable is left out" in said and "no QN" in said


def test_a_monster_keeps_its_true_values_and_needs_no_waiver(gm):
    sheet = gcs("", 2, [{"name": "Fearlessness", "levels": "7"}], st={"calc": {}}, hp={"calc": {"value": 20}}, fp=None)
    said = gm(f"character import {saved('Pale_Rider.gcs', sheet)} --npc")
    assert [gm.pool("Pale Rider", pool) for pool in ("hp", "fp")] == ["20/20", "0/0"]
    assert gm.json("sheet pale")["fearlessness"] == 7
    assert "waive" not in said and "unused" in said and "file's" in said
    assert gm.json("sheet pale")["points"] == {}
    assert "under a waiver" in gm("character import Pale_Rider.gcs --name Hero")


@pytest.mark.parametrize(("title", "sp"), [("Stability Points", "11/14"), ("Sanity", "12/12")])
def test_sp_is_taken_only_if_it_is_stability(gm, title, sp):
    settings = {"settings": {"attributes": [{"id": "sp", "name": "SP", "full_name": title}]}}
    sheet = gcs(more=settings, sp={"adj": 2, "damage": 3, "calc": {"value": 16}}, lsp={"calc": {"value": 1}})
    gm(f"character import {saved('a.gcs', sheet)}")
    assert gm.pool("Cleo", "sp") == sp


@pytest.mark.parametrize("key", ["system", "data"])
def test_a_foundry_actor_gives_its_imported_values(gm, key):
    ads = {"0": {"name": "Soldier", "collapsed": {"0": {"name": "Fearlessness 3", "points": 0}}}}
    attributes = {"ST": {"import": "13", "value": 10}, "WILL": {"import": 12}, "QN": {"import": 0}}
    actor = {"attributes": attributes, "HP": {"max": 13, "value": 8}, "FP": {"max": 10}, "QP": {"max": 0}, "ads": ads}
    said = gm(f"character import {saved('a.json', {'name': 'Dov, the Bold', key: actor})}")
    assert [gm.pool("Dov the Bold", pool) for pool in ("hp", "qp", "sp")] == ["8/13", "10/10", "12/12"]
    assert gm.json("sheet dov")["fearlessness"] == 3
    assert "0 points" in said


def bonus(attribute, amount, per_level=False):
    return [{"type": "attribute_bonus", "attribute": attribute, "amount": amount, "per_level": per_level}]


def test_stability_that_was_bought_as_a_trait_counts(gm):
    settings = {"settings": {"attributes": [{"id": "sp", "name": "Stability"}]}}
    modifiers = [{"features": bonus("sp", 1)}, {"features": bonus("sp", 5), "disabled": True}]
    traits = [{"name": "Steady", "levels": 2, "features": bonus("sp", 1, True), "modifiers": modifiers}]
    said = gm(f"character import {saved('a.gcs', gcs(traits=traits, more=settings, sp={'calc': {'value': 17}}))}")
    assert gm.pool("Cleo", "sp") == "16/16" and "SP is 17" in said


def test_gcs_traits_are_known_in_any_language(gm):
    traits = [
        {"name": "Stridsreflexer", "reference": "B43", "features": bonus("fright_check", 2)},
        {"name": "Orädd", "reference": "B55,MA44", "levels": 3, "features": bonus("fright_check", 1, True)},
        {"name": "Rädd", "reference": "B136", "levels": 1, "features": bonus("fright_check", -1, True)},
        {"name": "Sunt förnuft", "reference": "B43"},
    ]
    said = gm(f"character import {saved('a.gcs', gcs(traits=traits, fright_check={'calc': {'value': 17}}))}")
    assert [gm.json("sheet cleo")[key] for key in ("combat_reflexes", "fearlessness")] == [True, 3]
    assert "Rädd is left out" in said and "-1 is left out" in said and "Sunt" not in said


@pytest.mark.parametrize("names", [("Kampfreflexe", "Furchtlosigkeit 3"), ("Боевые рефлексы", "бесстрашие (3)")])
def test_foundry_traits_are_known_by_translated_names(gm, names):
    said = gm(f"character import {saved('a.json', actor(traits=[{'name': name} for name in names], frightcheck=16))}")
    assert [gm.json("sheet cleo")[key] for key in ("combat_reflexes", "fearlessness")] == [True, 3]
    assert "left out" not in said


@pytest.mark.parametrize(
    ("sheet", "named"),
    [
        (gcs(fright_check={"adj": 2, "calc": {"value": 15}}), "+2 is left out"),
        (gcs(traits=[{"name": "Combat Paralysis"}, {"name": "Fit"}]), "Combat Paralysis is left out"),
        (gcs(traits=[{"name": "Zeal", "features": [{"situation": "to Fright Checks in church"}]}]), "Zeal is left out"),
        (actor(traits=[{"name": "Easy to Kill 2"}]), "Easy to Kill is left out"),
        (actor(traits=[{"name": "Stridsreflexer"}], frightcheck=13), "+2 is left out"),
        (actor(traits=[{"name": "Orädd 2"}]), "not understood"),
    ],
)
def test_what_bears_on_a_pool_or_on_fright_is_named(gm, sheet, named):
    assert named in gm(f"character import {saved('a.json', sheet)}")


def test_json_that_another_tool_has_rewritten(gm):
    gm(f"character import {saved('a.gcs', gcs(version=5.0))} {saved('b.json', actor('Ghoul', 'Enemy '))}")
    assert (gm.pool("Cleo", "hp"), gm.character("Ghoul")["npc"]) == ("9/12", True)


def test_update_keeps_the_damage_that_the_log_knows_of(gm):
    gm("injure ada 1")
    assert "--update" in gm.refused(f"character import {saved('a.gcs', gcs('ada'))}")
    gm("character import a.gcs --update")
    assert gm.pool("Ada", "hp") == "11/12"


def test_several_files_are_one_command(gm):
    files = f"{saved('a.gcs', gcs())} {saved('party.csv', PARTY.encode())}"
    assert "b.gcs" in gm.refused(f"character import {files} {saved('b.gcs', gcs())}")
    assert len(gm.json(f"character import {files}")["events"]) == 3
    gm("undo")
    assert len(gm.json("status")["characters"]) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"version": 5, "traits": []}, "template"),
        ({"version": 5, "rows": []}, "library list"),
        ({"version": 1, "type": "character"}, "version 1"),
        (gcs(version=6), "version 6"),
        (gcs(st={"calc": {"value": "strong"}}), "damaged"),
        (gcs("\x1b[2J"), "control character"),
        ({"type": "characterV2", "system": {}}, "characterV2"),
        ([1], "JSON list"),
        (b"<?xml version='1.0'?><character/>", "XML"),
        (b"PK\x03\x04", "workbook"),
        (b'{"version": 5, "attrib', "damaged"),
        (b'{"a":' * 100_000, "damaged"),
        (b"", "empty"),
        (b"Name,Cleo,Dov\nST,11,12\n", "Turn the table"),
        (b"Dear diary", "no Name column"),
        (PARTY.encode("cp1252"), "UTF-8"),
        (PARTY.encode("utf-16-le").replace(b"\xe9", b"e"), "UTF-8"),
        (PARTY.replace("ST", "Strenght").encode(), "'Strenght'"),
        (PARTY.replace("ST", "AGI").encode(), "'AGI'"),
        (PARTY.replace("Will", "Strength").encode(), "mean the same"),
        (PARTY.replace("13", "thirteen").encode(), "line 3"),
        (PARTY.replace("13", "1.300").encode(), "line 3"),
        (PARTY.replace("Sexton", "Sexton, the").encode(), "line 3"),
        (PARTY.replace("Sexton", "").encode(), "no name"),
        (PARTY.replace("Sexton", '"Sexton').encode(), "quote"),
        ((PARTY + "Total,22,23,,,,\n").encode(), "footer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_any_other_file_is_told_for_what_it_is(gm, content, cause):
    assert cause in gm.refused(f"character import {saved('sheet', content)}")


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "sep=;\nOur party;;\n\n" + text.replace(",", ";").replace("\n", "\n;;;\n"),
        lambda text: text.replace(",", " , "),
        lambda text: text.replace("Name,ST,Will,HP", "NAME,strength,WILL,Hit Points").replace("yes", "TRUE"),
        lambda text: text.replace("13", "13.0"),
        lambda text: text.replace("13", "1.30E+01").replace("15", "１５"),
        lambda text: f"```csv\n{text}```\n",
        lambda text: "---\ntags:\n- name\n---\n" + text.replace("\n", "\n:--,---\n", 1).replace(",", " | "),
        lambda text: text + ",,,,,FALSE,FALSE\n" * 600,
        lambda text: text + ",,,,,,\r\n" * 200_000,
        lambda text: text.replace("\n", "," * 1_000 + "\n"),
        lambda text: "".join(",".join(reversed(line.split(","))) + ",\n" for line in text.splitlines()),
    ],
)
def test_a_spreadsheet_reads_the_same_however_it_was_saved(gm, resave):
    gm(f"character import {saved('party.csv', resave(PARTY).encode())}")
    ines, sexton = gm.json("sheet inés,sexton")["sheets"]
    assert (ines["name"], ines["npc"], ines["fearlessness"], ines["pools"]["hp"]["max"]) == ("Inés O'Neil", False, 2, 9)
    assert (sexton["npc"], sexton["combat_reflexes"], sexton["attributes"]["st"], sexton["pools"]["hp"]["max"]) == (
        True,
        True,
        13,
        15,
    )


@pytest.mark.parametrize("dash", ["-", "—", "N/A", "n/a"])
def test_a_dash_is_an_unused_pool_or_a_default(gm, dash):
    saved("a.csv", f"Name,IQ,HT,FP,NPC\nStatue,{dash},12,{dash},{dash}")
    said = gm("character import a.csv")
    assert (gm.pool("Statue", "fp"), gm.json("sheet statue")["attributes"]["iq"]) == ("0/0", 10)
    assert "no FP" in said and "dx, iq" in said


def test_an_unknown_column_is_named(gm):
    saved("party.csv", b"Name,Player\nCleo,Sam\n")
    assert "unknown column 'Player'" in gm("character import party.csv")


def test_prime_reads_a_spreadsheet_and_no_gurps_sheet(new_file):
    gm = Gm(new_file("prime"))
    saved("party.csv", "name,Physique,AGI,armor-prot\nKit,3,−1,2\n".encode())
    gm("character import party.csv")
    assert [gm.json("sheet kit")["derived"][key] for key in ("health", "protection", "guard")] == [8, 3, -1]
    assert "GURPS sheet" in gm.refused(f"character import {saved('a.gcs', gcs())}")


@pytest.mark.parametrize(
    ("start", "repeated", "times", "cause"),
    [
        ("Name,ST", ",Notes", 499, "501 columns"),
        ("Name\n", "a\n", 100_001, "over 100,000 lines"),
        ("Name,ST\nCleo", ",a", 1_000_001, "over 1,000,000 cells"),
        ("[", "{},", 1_000_001, "over 1,000,000 objects"),
    ],
)
def test_a_file_of_too_many_small_things_is_refused(gm, start, repeated, times, cause):
    assert cause in gm.refused(f"character import {saved('sheet', start + repeated * times)}")
