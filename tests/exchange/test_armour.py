"""DR and Injury Tolerance, from each kind of file."""

import pytest

from tests.exchange.samples import actor, gca5, gca5_character, gcs, saved
from tests.support import Gm

DRS = {"Eyes": 0, "Skull": 5, "Torso": 3, "Left Arm": 4, "Right Arm": 1, "Feet": 3, "Wing": 7, "Tail": 3}
BLOCK = "Cleo: ST 12; DX 10; IQ 10; HT 10"


def imported(gm, content, options=""):
    said = gm(f"character import {saved('sheet', content)} {options}")
    sheet = gm.json("sheet cleo")
    return sheet["dr"], sheet["tolerance"], said


def from_gcs(key):
    places = [{"id": name.split()[-1].lower(), "calc": {"dr": {"all": dr}}} for name, dr in DRS.items()]
    places[2]["calc"]["dr"]["crushing"] = -2
    modifiers = [{"name": "Diffuse", "disabled": True}, {"name": "Unliving"}, {"name": "No Brain"}]
    traits = [{"name": "Injury Tolerance", "modifiers": modifiers}]
    return gcs(traits=traits, more={"settings": {key: {"locations": places}}})


def from_foundry():
    places = {name: {"where": name, "import": str(dr), "dr": 0} for name, dr in (DRS | {"Torso": "3/1"}).items()}
    return actor(traits=[{"name": "Injury Tolerance", "notes": "No Brain; Unliving"}], hitlocations=places)


def from_gca5():
    parts = "".join(f"<bodyitem><name>{k}</name><dr>{v}</dr></bodyitem>" for k, v in (DRS | {"Torso": "3/1*"}).items())
    parts += "<bodyitem><name>Arms</name><display>0</display><dr>0</dr></bodyitem>"
    trait = "<trait><name>Injury Tolerance</name><nameext>No Brain, Unliving</nameext></trait>"
    return gca5(gca5_character(advantages=trait, more=f"<body>{parts}</body>"))


@pytest.mark.parametrize(
    "content",
    [from_gcs("body_type"), from_gcs("hit_locations"), from_foundry(), from_gca5()],
    ids=["gcs", "old gcs", "foundry", "gca5"],
)
def test_a_sheet_gives_its_dr_by_location_and_names_the_rest(gm, content):
    gm("character add Cleo --dr 9,neck=1 --tolerance diffuse")
    dr, tolerance, said = imported(gm, content, "--update")
    assert (dr, tolerance) == ("3,arm=1", "unliving")
    assert all(part in said for part in ("(arm), and the lower", "different DR against", "ing 7)", "No Brain is left"))


def test_a_foundry_actor_wears_its_armour(gm):
    places = {
        "Torso": {"import": "1/0", "drMod": -1, "drItem": 4},
        "Skull": {"import": 2, "drMod": None, "drItem": "5"},
        "Face": {"import": "", "drMod": -2, "drItem": 1},
        "Wing": {"import": "4", "drItem": 2},
    }
    dr, _, said = imported(gm, actor(hitlocations={name: {"where": name, **row} for name, row in places.items()}))
    assert dr == "4,skull=7,face=0" and "(Wing 6)" in said


def test_the_brain_is_the_skull(gm):
    places = [{"id": name, "calc": {"dr": {"all": dr}}} for name, dr in (("torso", 3), ("brain", 4))]
    dr, _, said = imported(gm, gcs(more={"settings": {"body_type": {"locations": places}}}))
    assert dr == "3,skull=4" and "brain" not in said


def test_dr_with_no_torso_is_named(gm):
    dr, _, said = imported(gm, actor(hitlocations={"0": {"where": "Rumpf", "import": 4}}))
    assert dr == 0 and "its DR is left out" in said


@pytest.mark.parametrize(
    ("rest", "dr", "tolerance", "named"),
    [
        ("\nDodge: 8 DR: 2 Parry: 9\nTraits: DR 1; Injury Tolerance (No Blood,\nUnliving).", 2, "unliving", "No Blood"),
        (".\nTraits: Damage Resistance 3 (Tough Skin) [9]; Homogeneous; No\nNeck.", 3, "homogenous", "No Neck"),
        ("; DR 4/2*; Injury Tolerance: Diffuse", 4, "diffuse", "different DR"),
        ("; DR 1; DR 4 (torso only)", 1, "none", "'DR 4 (torso only)' is left out"),
        ("; DR 6 vs. fire\nNotes: Some are Diffuse.", 0, "none", "'DR 6 vs. fire' is left out"),
        ("; DR 1; DR 2", 0, "none", "'DR 2' is left out"),
    ],
)
def test_a_stat_block_gives_what_is_plain(gm, rest, dr, tolerance, named):
    *found, said = imported(gm, BLOCK + rest)
    assert found == [dr, tolerance] and named in said


@pytest.mark.parametrize(
    ("rest", "dr"),
    [
        ("DR 3 (shell); 0 (elsewhere)\nHide: it can creep into a crate with DR 3, and sleep.", 0),
        ("Dodge 8; DR 4 (8 vs. cold)\nSting (11): 1d imp. Against it, leather counts as DR 1.", 0),
        ("Sting (11): 1d imp. Against it, leather counts as\nDR 1.", 0),
        ("Sting (11): 1d imp; DR 1.", 0),
        ("Crate: DR 3.", 0),
        ("Move 5. In its crate: DR 3.", 0),
        ("Move 5 (in its crate; DR 3; slow).", 0),
        ("DR 4, torso only", 0),
        ("DR 4; 0 on the wings", 0),
        ("DR 4 [front]", 0),
        ("DR 1,000", 0),
        ("DR 4 (Ablative)", 0),
        ("DR 4 (head)\nTraits: DR 2.", 0),
        ("Traits: Affliction (gives DR 3); Ally with DR 3.", 0),
        ("Traits: Claws.\nCrate: DR 3.", 0),
        ("DR 2\nSting (11): 1d imp. Against it, leather counts as DR 1.", 2),
        ("Its crate has DR 3.\nTraits: Claws, DR 2 [10], Fangs.", 2),
        ("Traits: Claws; Night\nVision 5; DR 2.", 2),
        ("Damage: 1d; DR: 2", 2),
        ("Parry: No DR: 2", 2),
        ("Move 5; Shield DR: 7", 0),
        ("Parry: N/A DR: 2 Dodge: 8", 2),
        ("It likes the dark\nDR:\n2", 2),
        ("Armour: DR 2 (Hardened 1); Claws", 2),
        ("Traits:\n- Claws\n- DR 2", 2),
    ],
)
def test_only_a_blocks_own_unlimited_dr_counts(gm, rest, dr):
    found, _, said = imported(gm, f"{BLOCK}\n{rest}")
    assert found == dr and (dr or "'DR" in said)


@pytest.mark.parametrize(
    ("cells", "dr", "tolerance"),
    [
        ("3,skull=6;;Unliving", "3,skull=6", "unliving"),
        ("2.0;0;Homogeneous", "2,hand=0", "homogenous"),
        ("—;;no", 0, "none"),
    ],
)
def test_a_spreadsheet_has_columns_for_them(gm, cells, dr, tolerance):
    *found, said = imported(gm, f"Name;DR;DR Hand;Injury Tolerance\nCleo;{cells}\n")
    assert found == [dr, tolerance] and "left out" not in said


def test_armour_that_a_table_only_describes_is_named(gm, new_file):
    dr, _, said = imported(gm, "Name,DR,DR Head\nCleo,mail 4/2,3\n")
    assert dr == 0 and "'mail 4/2' is not understood" in said and "'DR Head' is left out" in said
    assert "'DR' is left out" in Gm(new_file("prime"))("character import sheet")
