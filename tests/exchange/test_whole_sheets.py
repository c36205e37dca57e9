"""An import takes a sheet's traits, skills and attacks, and names whatever it does not count."""

import pytest

from tests.exchange.samples import actor, gca5, gca5_character, gcs, saved

GCS = gcs(
    traits=[
        {"name": "High Pain Threshold"},
        {"name": "Hard to Kill", "levels": 2},
        {"name": "Very Fit"},
        {"name": "Greed", "cr": 9},
        {"name": "Bully", "cr": 6, "disabled": True},
        {
            "name": "Damage Resistance",
            "modifiers": [{"name": "Hardened", "levels": 2}, {"name": "Ablative", "disabled": True}],
        },
    ],
    more={
        "skills": [
            {"name": "Arms", "children": [{"name": "Guns", "specialization": "Pistol", "calc": {"level": 12}}]},
            {"name": "Juggling"},
        ],
        "spells": [{"name": "Light", "calc": {"level": 14}}],
        "equipment": [
            {
                "description": "Pack",
                "children": [
                    {"description": "Knife", "weapons": [{"usage": "Thrust", "calc": {"damage": "1d-1(2) imp"}}]},
                    {"description": "Net", "weapons": [{"calc": {"damage": "spec."}}]},
                ],
            }
        ],
        "calc": {"dodge": [12, 11]},
    },
    basic_speed={"calc": {"value": 7.25}},
    basic_move={"calc": {"value": 5}},
)
FOUNDRY = actor(
    traits=[
        *({"name": name} for name in ("High Pain Threshold", "Hard to Kill 2", "Very Fit")),
        {"name": "Greed (-22)", "notes": "[CR: 9 (Resist Fairly Often)]"},
        {"name": "Damage Resistance 2", "notes": "Hardened 2"},
    ],
    skills={
        "0": {"name": "Arms", "contains": {"0": {"name": "Guns/TL8 (Pistol)", "level": "", "import": "12"}}},
        "1": {"name": "Juggling"},
    },
    spells={"0": {"name": "Light", "import": 14}},
    melee={"0": {"name": "Knife", "mode": "Thrust", "damage": "1d-1(2) imp (may stick)"}},
    ranged={"0": {"name": "Net", "damage": "sw+1 cr"}},
    basicspeed={"value": "7.25"},
    basicmove={"value": 5},
    currentdodge=12,
)
GCA5 = gca5(
    gca5_character(
        advantages="""<trait><name>High Pain Threshold</name></trait><trait><name>Very Fit</name></trait>
        <trait><name>Hard to Kill</name><level>2</level></trait>
        <trait><name>Greed</name><modifiers><modifier>
          <name>You resist on a roll of 9 or less</name><group>Self-Control</group></modifier></modifiers></trait>
        <trait><name>Troll Damage Resistance</name><modifiers><modifier>
          <name>Hardened</name><level>2</level></modifier></modifiers></trait>""",
        Basic_Speed=7.25,
        Basic_Move=5,
        Dodge=12,
    )
).replace(
    "</traits>",
    """<skills><trait><name>Guns</name><nameext>Pistol</nameext><level>12</level></trait>
      <trait><name>Juggling</name></trait></skills>
    <spells><trait><name>Light</name><level>14</level></trait></spells>
    <equipment><trait><name>Knife</name><attackmodes><attackmode><name>Thrust</name><chardamage>1d-1</chardamage>
      <chararmordivisor>2</chararmordivisor><chardamtype>imp</chardamtype></attackmode></attackmodes></trait>
      <trait><name>Net</name><attackmodes><attackmode><chardamage>spec.</chardamage></attackmode></attackmodes></trait>
    </equipment></traits>""",
)
BLOCK = """Cleo
ST 12; DX 11; IQ 14; HT 11; Per 11.
Basic Speed 7.25 [35]; Basic Move 5; Dodge 12; DR 2 (Hardened 2).
Knife (Thrust) (13): 1d–1 (2) impaling. Reach C.
Net (11): Entangles.
Traits: Greed (9); Hard to Kill 2; Very Fit; High Pain
Threshold.
Skills: Guns (Pistol) (E) DX+1 [2]-12; Juggling DX-1 [1].
Spells: Light-14. She is fit, and uses it 3 times a day.
"""
EACH_KIND = pytest.mark.parametrize(
    ("content", "speed"),
    [(GCS, 5.75), (FOUNDRY, 5.5), (GCA5, 5), (BLOCK, 5.5)],
    ids=["gcs", "foundry", "gca5", "block"],
)


@EACH_KIND
def test_each_kind_of_file_gives_the_same_things(gm, content, speed):
    said, sheet = gm(f"character import {saved('sheet', content)}"), gm.json("sheet cleo")
    assert [sheet[key] for key in ("high_pain_threshold", "hard_to_kill", "fit", "hardened")] == [True, 2, 2, 2]
    assert (sheet["skills"], sheet["controls"]) == ({"Guns (Pistol)": 12, "Light": 14}, {"Greed": 9})
    assert sheet["attacks"] == {"Knife (Thrust)": "1d-1(2) imp"}
    assert "gives 2 skills, 1 self-control number, 1 attack" in said and "BSM and BSR" in said
    assert "no level are left out (Juggling)" in said and "no plain damage are left out (Net)" in said
    assert f"these rules give it Speed {speed} (not its 7.25), Dodge 8 (not its 12)" in said
    assert sheet["derived"]["speed"] == speed
    assert "Ablative" not in said and "mentioned" not in said


@EACH_KIND
def test_an_npc_keeps_its_own_speed_and_dodge(gm, content, speed):
    said = gm(f"character import {saved('sheet', content)} --npc --away") + gm("character import sheet --update")
    assert "these rules give it" not in said and "nothing new" in said
    sheet = gm.json("sheet cleo")
    assert (sheet["derived"]["speed"], sheet["derived"]["dodge"], sheet["states"]) == (7.25, 12, ["away"])


@pytest.mark.parametrize(
    "content",
    [
        gcs(
            more={"calc": {"dodge": [6], "dodge_bonus": 1}},
            basic_speed={"calc": {"value": 7}},
            hp={"calc": {"value": 12, "current": 2}},
        ),
        actor(HP={"max": 12, "value": 2}, currentdodge=6, encumbrance={"00000": {"dodge": "11"}}),
    ],
    ids=["gcs", "foundry"],
)
def test_a_wounded_npcs_dodge_is_not_halved_twice(gm, content):
    gm(f"character import {saved('sheet', content)} --npc")
    assert gm.json("sheet cleo")["derived"]["dodge"] == 6
    gm("heal cleo full")
    assert gm.json("sheet cleo")["derived"]["dodge"] == 11


def test_an_update_follows_the_files_changes_and_keeps_the_gms(gm):
    gm(f"character import {saved('sheet', BLOCK)}", "character edit cleo --skill light=16 --skill law=9")
    later = BLOCK.replace("Guns (Pistol)", "Guns (Rifle)").replace("Hard to Kill 2; ", "").replace("(9)", "(12)")
    said, sheet = gm(f"character import {saved('sheet', later)} --update"), gm.json("sheet cleo")
    assert sheet["skills"] == {"light": 16, "law": 9, "Guns (Rifle)": 12}
    assert (sheet["controls"], sheet["hard_to_kill"]) == ({"Greed": 12}, 0)
    assert "Hard to Kill 2 -> 0" in said and "Guns (Pistol) 12 -> none" in said
    assert "nothing new" in gm("character import sheet --update")
    gm(f"character import {saved('sheet', BLOCK.partition('Basic')[0])} --update")
    assert gm.json("sheet cleo") == sheet


@pytest.mark.parametrize(
    ("text", "key", "taken"),
    [
        ("Fright Check: –3", "fright", -3),
        ("Gaze (12): Victims make a Fright Check -3.", "fright", 0),
        (
            "Bite (12): 2d+1 pi+ Spit (12): Ranged (Acc 2), for 1d cor.",
            "attacks",
            {"Bite": "2d+1 pi+", "Spit": "1d cor"},
        ),
        ("Blast: 6dx2 [2d] burning explosion.\nFalling: it takes 1d cr.", "attacks", {"Blast": "6dx2 [2d] burn exp"}),
        ("Claw (12): 1d cut.\nClaw (12): 1d imp.", "attacks", {"Claw": "1d cut", "Claw 2": "1d imp"}),
        (
            "Traits: Fearlessness (6); Bad\nTemper (15); Phobia (Fire; 6).",
            "controls",
            {"Bad Temper": 15, "Phobia (Fire)": 6},
        ),
        (
            "Skills: Law (Civil, Canon)-11, Survival\n(Woods)-13",
            "skills",
            {"Law (Civil Canon)": 11, "Survival (Woods)": 13},
        ),
        ("Skills:\nLaw 11\nHiking: 12", "skills", {"Law": 11, "Hiking": 12}),
        ("It is lean, fit, and hungry.\nFit for a king.", "fit", 0),
        ("Advantages: Hard to Kill 2 [4].\nTraits: Hard to Kill 2.", "hard_to_kill", 2),
        ("DR 2\nIts crate has DR 9 (Hardened).", "hardened", 0),
    ],
    ids=range(11),
)
def test_what_a_stat_block_lists(gm, text, key, taken):
    gm(f"character import {saved('sheet', f'Cleo\nST 12; DX 11; IQ 14; HT 11.\n{text}')} --npc")
    assert gm.json("sheet cleo")[key] == taken


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (gcs(traits=[{"name": "DR", "local_notes": "Semi-Ablative"}]), "Semi-Ablative on its DR"),
        (gcs(traits=[{"name": "DR", "local_notes": "Hardened; Limited (Fire)"}]), "Hardened on its DR"),
        (gcs(traits=[{"name": "Tålig", "features": [{"situation": "on HT rolls to stay up"}]}]), "Tålig is left out"),
        (actor(traits=[{"name": "Low Pain Threshold"}]), "Low Pain Threshold is left out"),
        (actor(skills={str(n): {"name": f"Lore {n}", "import": 9} for n in range(501)}), "left out (Lore 500)"),
        (BLOCK + "Notes: In a rage she is Hard to Subdue.", "Hard to Subdue is mentioned"),
        (BLOCK.replace("impaling", "impaling + follow-up 2d toxic"), "only the first damage of Knife"),
    ],
    ids=range(7),
)
def test_what_does_not_count_is_named(gm, content, named):
    assert named in gm(f"character import {saved('sheet', content)}")
