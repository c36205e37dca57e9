"""More of the same monster, and picking from a file."""

import json

import pytest

from tests.exchange.samples import actor, saved
from tests.support import Gm

BEASTS = 'Name,ST,NPC\nRat,3,yes\n"Rat, Giant",9,yes\nMire Hound,12,yes\nHell Hound,15,yes\nWisp,1,yes\nWisp,2,yes\n'


@pytest.fixture
def beasts():
    saved("beasts.csv", BEASTS)
    return "character import beasts.csv"


def test_a_copy_has_the_same_sheet_and_full_pools(gm):
    gm("character add Ghoul --st 13 --hp 30 --fp 0 --fearlessness 6 --combat-reflexes --force")
    gm("character edit ghoul --will 12 --dr 3,skull=6 --tolerance unliving")
    fresh = gm.json("sheet ghoul")
    gm("injure ghoul 4", "set ghoul lsp --to 2", "condition add ghoul slow --mod move=-1")
    assert gm("character add Ghast --like ghoul --count 2").count("under a waiver") == 1
    assert gm.json("sheet 'ghast 2'") == fresh | {"name": "Ghast 2"}


def test_options_change_a_copy_as_an_edit_would(gm):
    gm("character add Ghoul --npc --st 13 --hp 15 --combat-reflexes")
    gm("character add Ghast --like ghoul --st 16 --no-combat-reflexes --no-npc")
    ghast = gm.json("sheet ghast")
    assert (ghast["npc"], ghast["combat_reflexes"], gm.pool("Ghast", "hp")) == (False, False, "18/18")
    assert gm.pool("Ghoul", "hp") == "15/15"
    assert "--force" in gm.refused("character add Lich --like ghoul --hp 40 --no-npc")
    assert "one character" in gm.refused("character add Lich --like 'gh*'")


def test_a_copy_in_prime(new_file):
    gm = Gm(new_file("prime"))
    gm("character add Kit --phys 3 --armor-prot 2 --health-base 7", "character add Twin --like kit")
    assert gm.json("sheet twin") == gm.json("sheet kit") | {"name": "Twin"}


@pytest.mark.parametrize(("only", "st"), [("rat", 3), ("'Rat, Giant'", 9), ("giant", 9), ("mire", 12), ("6", 2)])
def test_only_picks_one_and_name_names_it(gm, beasts, only, st):
    assert len(gm.json(f"{beasts} --only {only} --name Fang")["events"]) == 1
    assert gm.json("sheet fang")["attributes"]["st"] == st


def test_count_numbers_a_mob_of_each(gm, beasts):
    gm(f"{beasts} --only mire --only rat --count 2", f"{beasts} --only mire --count 1")
    names = {one["name"] for one in gm.json("status")["characters"] if one["npc"]}
    assert names == {"Rat 1", "Rat 2", "Mire Hound 1", "Mire Hound 2", "Mire Hound 3"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--only hound", "'Mire Hound' (number 3), 'Hell Hound' (number 4)"),
        ("--only wisp", "(number 5), 'Wisp' (number 6)"),
        ("--only 'mire huond'", "Did you mean 'Mire Hound'"),
        ("--name Fang", "--only"),
        ("--only rat --count 0", "count from 1"),
        ("--only rat --only mire --count 300", "600 characters"),
        ("--only rat --count 2 --update", "one of the two"),
    ],
)
def test_an_unclear_choice_is_refused(gm, beasts, options, cause):
    assert cause in " ".join(gm.refused(f"{beasts} {options}").split())


def test_an_update_finds_whoever_was_renamed(gm, beasts):
    gm("character add Rat", "character rename rat Nibbler")
    assert "called Nibbler now" in gm(f"{beasts} --only rat --update")
    assert gm.pool("Nibbler", "hp") == "3/3"
    gm("character add Rat", "character rename rat Squeak")
    assert "Nibbler, Squeak" in gm.refused(f"{beasts} --only rat --update")
    gm(f"{beasts} --only giant --update --name squeak")
    assert (gm.pool("Squeak", "hp"), len(gm.json("status")["characters"])) == ("9/9", 4)


def test_a_piped_play_keeps_its_commands_from_an_import(gm):
    out, err = gm.start("play").communicate("character import -\ninjure ada 1\n")
    assert "inside `play`" in out + err and gm.json("sheet ada")["pools"]["hp"]["now"] == 9


@pytest.mark.parametrize(
    "pack",
    [json.dumps, lambda actors: json.dumps({"actors": actors}), lambda actors: "\n".join(map(json.dumps, actors))],
)
def test_a_bestiary_gives_each_actor_and_says_each_thing_once(gm, pack):
    traits = [{"name": "Combat Reflexes", "points": 0}]
    actors = [actor(f"Beast {number}", "enemy", traits) for number in range(30)]
    actors.append(actor("Statue", "enemy", attributes={"ST": {"import": 20}, "IQ": {"import": "—"}}, FP={"max": "N/A"}))
    said = gm(f"character import {saved('all.json', pack(actors))}")
    assert said.count("no QP or SP") == 1 and "(Statue): the sheet has no DX, IQ" in said and "0 points" not in said
    assert gm.pool("Statue", "fp") == "0/0" and gm.json("sheet 'beast 29'")["combat_reflexes"]
    assert len(gm.json("status --players")["characters"]) == 2


def test_one_actor_can_be_picked_from_a_bestiary_that_is_too_long_or_partly_damaged(gm):
    actors = [actor(f"Beast {number}") for number in range(501)]
    assert "--only" in gm.refused(f"character import {saved('all.json', actors)}")
    saved("all.json", [actor("Ooze", HP={"max": "varies"}), *actors])
    assert "number 1 ('Ooze'): Its HP is 'varies'" in gm.refused("character import all.json")
    gm("character import all.json --only 'beast 7'")
    assert gm.pool("Beast 7", "hp") == "12/12"
