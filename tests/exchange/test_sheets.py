import json
from pathlib import Path

import pytest

from tests.support import Gm

PARTY = "Name,ST,Will,HP,Fearlessness,Combat Reflexes,NPC\nInés O'Neil,9,14,,2,no,no\nSexton,13,9,15,,yes,yes\n"


def gcs(name="Cleo", version=5, traits=(), more=(), **changes):
    scores = {"st": 12, "dx": 11, "iq": 14, "ht": 11, "will": 13, "per": 12}
    rows = {key: {"adj": 7, "calc": {"value": value}} for key, value in scores.items()}
    rows |= {
        "hp": {"damage": 3, "calc": {"value": 12, "current": 9}},
        "fp": {"calc": {"value": 11}},
        "line": {},
    } | changes
    attributes = [{"attr_id": key, **row} for key, row in rows.items() if row is not None]
    where = "advantages" if version == 2 else "traits"
    return {"version": version, "profile": {"name": name}, "attributes": attributes, where: list(traits), **dict(more)}


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return name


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


def test_a_monster_keeps_its_true_values_under_a_waiver(gm):
    sheet = gcs("", 2, [{"name": "Fearlessness", "levels": "7"}], st={"calc": {}}, hp={"calc": {"value": 20}}, fp=None)
    said = gm(f"character import {saved('Pale_Rider.gcs', sheet)} --npc")
    assert [gm.pool("Pale Rider", pool) for pool in ("hp", "fp")] == ["20/20", "0/0"]
    assert gm.json("sheet pale")["fearlessness"] == 7
    assert "waiver" in said and "unused" in said and "file's" in said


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


def test_an_unknown_column_is_named(gm):
    saved("party.csv", b"Name,Player\nCleo,Sam\n")
    assert "unknown column 'Player'" in gm("character import party.csv")


def test_prime_reads_a_spreadsheet_and_no_gurps_sheet(new_file):
    gm = Gm(new_file("prime"))
    saved("party.csv", "name,Physique,AGI,armor-prot\nKit,3,−1,2\n".encode())
    gm("character import party.csv")
    assert [gm.json("sheet kit")["derived"][key] for key in ("health", "protection", "guard")] == [8, 3, -1]
    assert "GURPS sheet" in gm.refused(f"character import {saved('a.gcs', gcs())}")
