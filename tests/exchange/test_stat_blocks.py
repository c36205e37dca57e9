import pytest

from tests.exchange.samples import saved
from tests.support import Gm

COLUMNS = """Name:\tHarbour Ghoul
ST: 13\tHP: 15\tSpeed: 5.75
DX: 11\tWill: 8\tMove: 5
IQ: 7\tPer: 12
HT: 12\tFP: N/A\tSM: 0
Bite (13): 1d cutting, resisted by HT-2 or by Will 14.
Traits: Combat Reflexes; Fearlessness 2; Lifting ST 2.
"""
RUN_ON = "ST 13; DX 11; IQ 7; HT 12; Will 8; Per 12; HP 15; FP —; Combat Reflexes; Fearlessness 2"
BOOK = """Monsters of the Coast

Harbour Ghoul
75 points

It haunts the piers, and it
is always hungry.

Attributes: ST 13 [30]; DX 11 [20]; IQ 7 [-60]; HT 12 [20].
Secondary Characteristics: Damage 1d/2d-1; BL 34 lbs.; HP
15 [4]; Will 8 [5]; Per 12 [25]; FP 0 [0]; Basic Speed 5.75 [0].
Advantages: Arm ST 1 [5]; Combat
Reﬂexes [15]; Fearlessness 2 [4].
Notes: Leaders have HP 20 and Fearlessness 4.
Club, ST 11.
"""


@pytest.mark.parametrize(
    "text",
    [
        COLUMNS,
        COLUMNS.replace("\t", "\n").replace("Name:\n", "Name: "),
        COLUMNS.replace("\t", "\u00a0 ").replace("\n", "\r\n"),
        COLUMNS.replace("Name:\t", "## ").replace("ST:", "**ST:**").replace("Will:", "**Will**:"),
        f"Harbour Ghoul: {RUN_ON}.",
        f"Harbour Ghoul\n{RUN_ON.replace(';', ',').lower()}",
        f"Harbour Ghoul\n{RUN_ON.replace('; ', ',').replace('ST', 'Strength')}",
        BOOK,
    ],
    ids=range(8),
)
def test_a_stat_block_reads_the_same_however_it_is_laid_out(gm, text):
    gm(f"character import {saved('block.txt', text)}")
    ghoul = gm.json("sheet harbour")
    assert ghoul["attributes"] == {"st": 13, "dx": 11, "iq": 7, "ht": 12, "will": 8, "per": 12, "qn": 10}
    assert (ghoul["name"], ghoul["fearlessness"], ghoul["combat_reflexes"]) == ("Harbour Ghoul", 2, True)
    assert [gm.pool("Harbour Ghoul", pool) for pool in ("hp", "fp")] == ["15/15", "0/0"]


def test_several_blocks_keep_their_own_traits(gm):
    rat = "Rat\nST 2; DX 13; IQ 4; HT 13.\nTraits: Very Unfit.\nNotes: Big ones have Combat Reflexes.\n"
    said = gm(f"character import {saved('blocks.txt', rat + COLUMNS + rat.replace('Rat', 'Vole'))}")
    sheets = gm.json("sheet rat,harbour,vole")["sheets"]
    assert [(one["pools"]["hp"]["max"], one["combat_reflexes"]) for one in sheets] == [
        (2, False),
        (15, True),
        (2, False),
    ]
    assert "Very Unfit is left out" in said and "Combat Reflexes is mentioned" in said


def test_a_block_is_pasted_to_standard_input(gm):
    assert "--name" in gm.start("character", "import", "-").communicate(RUN_ON)[1]
    out, _ = gm.start("character", "import", "-", "--name", "Ghoul", "--count", "2").communicate(RUN_ON)
    assert "standard input" in out and gm.pool("Ghoul 2", "hp") == "15/15"


def test_an_update_from_a_block_without_traits_keeps_them(gm):
    gm("character edit ada --fearlessness 2")
    gm(f"character import {saved('a.txt', 'Ada: ST 12; DX 10; IQ 10; HT 10')} --update")
    assert (gm.json("sheet ada")["fearlessness"], gm.pool("Ada", "hp")) == (2, "12/12")


@pytest.mark.parametrize(
    ("hp", "cause"),
    [
        ("HP 8/15", "'8/15'"),
        ("HP: lots", "'lots'"),
        ("HP 1,500", "'1,500'"),
        ("HP 3d", "'3d'"),
        ("HP 15; HP 9", "'15' and '9'"),
    ],
)
def test_a_value_that_is_unclear_is_refused(gm, hp, cause):
    assert cause in gm.refused(f"character import {saved('a.txt', RUN_ON.replace('HP 15', hp))}")


@pytest.mark.parametrize(
    ("line", "times", "cause"),
    [("ST 1", 10_001, "ST over 10,000 times"), ("DR 1", 10_001, "DR over 10,000"), ("ST 1", 200_001, "1,000,000 char")],
)
def test_too_much_text_is_refused(gm, line, times, cause):
    saved("a.txt", RUN_ON + f"\n{line}" * times)
    assert cause in gm.refused("character import a.txt")


def test_a_table_stays_a_table_whatever_its_notes_say(gm):
    saved("a.csv", f"Name,ST,Notes\nCleo,9,{RUN_ON}\n")
    gm("character import a.csv")
    assert gm.pool("Cleo", "hp") == "9/9"


def test_prime_reads_no_gurps_stat_block(new_file):
    assert "GURPS sheet" in Gm(new_file("prime")).refused(f"character import {saved('a.txt', COLUMNS)}")


PELL = "ST 11; DX 12; IQ 10; HT 11.\n"
TAGS = "---\nlayout: post\ntags:\n  - character\n---\n\n"


@pytest.mark.parametrize(
    "text",
    [
        f"{TAGS}He keeps the ferry.\n\n## Old Pell\n\n{PELL}",
        f"{TAGS}## Old Pell\n{PELL}".replace("\n", "\r\n"),
        f"---\ntags: [ferry, character, npc]\nauthor:\n  name: Sam\n---\nOld Pell\n{PELL}",
        f'---\ntitle: "Old Pell"\ntags:\n---\n{PELL}',
        f"---\ntitle: Old Pell\n---\n{PELL}".replace("\n", "\r"),
        f"+++\ntitle = 'Old Pell'\n+++\n## His boat\n\nIt leaks.\n\n## GURPS stats\n\n{PELL}",
        f"---\ntitle: On the river\n---\n## Old Pell\n### Background\nHe keeps the ferry.\n### Stats\n{PELL}",
        f"---\nname: Old Pell\n---\n## The ferryman\n{PELL}",
        "---\nst: 11\ndx: 12\niq: 10\nht: 11\nname: 'Old Pell'\n---\n",
        f"---\nOld Pell\n---\n{PELL}",
        f"## Old Pell ##\n\n#character\n\n![](pell.png)\n\n{PELL}",
        f"> ### [*Old Pell*](/npcs/pell) {{#pell}}\n> {PELL}",
        f"# Old Pell\n\n## Character\n\n```\n{PELL}```\n\nHe keeps the ferry.",
        "# [[Old Pell]]\n* *ST*: 11<br>\n* *DX*: 12<br>\n* *IQ*: 10<br>\n* *HT*: 11\n",
        f"# Old Pell\n{PELL}\n## Gear\n| Name | Damage | ST |\n|---|---|---|\n| Oar | 1d | 9 |\n",
    ],
    ids=range(15),
)
def test_markdown_imports_under_the_right_name(gm, text):
    assert len(gm.json(f"character import {saved('post.md', text)}")["events"]) == 1
    assert (gm.json("sheet pell")["name"], gm.pool("Old Pell", "hp")) == ("Old Pell", "11/11")


@pytest.mark.parametrize("top", [TAGS, "## Character\n"])
def test_a_note_with_no_block_is_no_list_of_names(gm, top):
    saved("post.md", f"{top}He keeps the ferry\n")
    assert "no Name column and no stat block" in gm.refused("character import post.md")
