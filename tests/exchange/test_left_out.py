"""Whatever bears on a number that we work out, and does not count, is named."""

import pytest

from tests.exchange.samples import actor, gca5, gca5_character, gcs, saved

GCS = gcs(
    traits=[
        {"name": "High Pain Threshold"},
        {"name": "Damage Resistance", "modifiers": [{"name": "Hardened"}, {"name": "Ablative", "disabled": True}]},
    ],
    more={
        "skills": [{"name": "Arms", "children": [{"name": "Guns", "specialization": "Pistol"}]}],
        "spells": [{"name": "Light"}],
        "calc": {"dodge": [12, 11]},
    },
    basic_speed={"calc": {"value": 7.25}},
    basic_move={"calc": {"value": 5}},
)
FOUNDRY = actor(
    traits=[{"name": "High Pain Threshold"}, {"name": "Damage Resistance 2", "notes": "Hardened 1"}],
    skills={"0": {"name": "Arms", "contains": {"0": {"name": "Guns (Pistol)", "level": ""}}}},
    spells={"0": {"name": "Light"}},
    basicspeed={"value": "7.25"},
    basicmove={"value": 5},
    currentdodge=12,
)
GCA5 = gca5(
    gca5_character(
        advantages="<trait><name>High Pain Threshold</name></trait><trait><name>Troll Damage Resistance</name>"
        "<modifiers><modifier><name>Hardened</name></modifier></modifiers></trait>",
        Basic_Speed=7.25,
        Basic_Move=5,
        Dodge=12,
    )
).replace(
    "</traits>",
    "<skills><trait><name>Guns</name><nameext>Pistol</nameext></trait></skills>"
    "<spells><trait><name>Light</name></trait></spells></traits>",
)
BLOCK = """Cleo
ST 12; DX 11; IQ 14; HT 11; Per 11.
Basic Speed 7.25 [35]; Basic Move 5; Dodge 12; DR 2 (Hardened 1).
Traits: High Pain
Threshold.
Skills: Guns (Pistol) (E) DX+1 [2]-12.
Spells: Light-14. She is fit, and uses it 3 times a day.
"""


@pytest.mark.parametrize(
    ("content", "speed"),
    [(GCS, 5.75), (FOUNDRY, 5.5), (GCA5, 5), (BLOCK, 5.5)],
    ids=["gcs", "foundry", "gca5", "block"],
)
def test_each_kind_of_file_names_the_same_things(gm, content, speed):
    said = gm(f"character import {saved('sheet', content)}")
    assert "High Pain Threshold is left out" in said and "Hardened on its DR is left out" in said
    assert "its skills are left out (Guns (Pistol), Light)" in said
    assert f"these rules give it Speed {speed} (not its 7.25), Dodge 8 (not its 12)" in said
    assert "Ablative" not in said and "fit" not in said


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (gcs(traits=[{"name": "DR", "local_notes": "Semi-Ablative"}]), "Semi-Ablative on its DR"),
        (gcs(traits=[{"name": "Tålig", "features": [{"situation": "on HT rolls to stay up"}]}]), "Tålig is left out"),
        (actor(traits=[{"name": "Low Pain Threshold"}]), "Low Pain Threshold is left out"),
        (BLOCK + "Notes: In a rage she is Hard to Subdue.", "Hard to Subdue is mentioned"),
        (BLOCK.replace("Per 11", "Fright Check: -3"), "Fright Check modifier of -3"),
        (BLOCK.replace("Light-14", "Light 14, Sleep-12"), "Light, Sleep)"),
    ],
    ids=range(6),
)
def test_so_is_what_only_some_files_say(gm, content, named):
    assert named in gm(f"character import {saved('sheet', content)}")
