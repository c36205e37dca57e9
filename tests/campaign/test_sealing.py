"""The players' seal: where it is given, what it survives, and what it costs."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec.structs import astuple

from tests.campaign.test_players import everything_for_players
from tests.support import ROOT, Gm, connection, sql
from tracker import Campaign
from tracker.campaign.state import seals
from tracker.store import sqlite

FROZEN = ROOT / "tests/frozen"


def seal(gm):
    return gm.json("seal --players")["seal"]


def lengthen(gm, events):
    with Campaign.open(gm.db) as campaign, campaign.transaction():
        for _ in range(events):
            campaign.note("rain")


@pytest.fixture
def sealed_events(monkeypatch):
    """The numbers of the events that are hashed from here on."""
    numbers, real = [], seals.commitment_to
    monkeypatch.setattr(seals, "commitment_to", lambda key, record: numbers.append(record.id) or real(key, record))
    return numbers


def test_players_get_their_own_seal_and_no_hash_of_the_log(gm):
    said = gm("session start", "fright ada --secret", "session end")
    then = seal(gm)
    assert said.endswith(f"to keep: {then}")
    assert gm.json("amend 6 --note late")["seal"] == seal(gm)
    shown = everything_for_players(gm, range(1, 8))
    with Campaign.open(gm.db) as campaign:
        shown += repr(found := campaign.chronicle())
        assert not any(isinstance(value, bytes) for value in astuple(found))
    assert set(re.findall(r"\d+-[0-9a-f]{32}", shown)) == {then, seal(gm)}
    assert not [one for (one,) in sql(gm.db, "SELECT hash FROM events") if one[:8].hex() in shown]
    assert not re.search(r'"recorded":("[^"]*\.\d+|\d+(?<!000),)', shown)


def test_verify_takes_either_kind_of_seal(either):
    seals = seal(either), either.json("seal")["seal"]
    assert seals[0] != seals[1] and len(seals[0]) == len(seals[1])
    either("injure ada 1")
    assert all(either.json(f"verify --seal {one}")["ok"] for one in seals)
    assert "not the one that was sealed" in either.raw(f"verify --seal 3-{'0' * 32}").err


@pytest.mark.parametrize("way", ["export copy; import copy", "export copy; restore copy", "backup copy; restore copy"])
def test_a_copy_keeps_the_seal_in_either_database(gm, nowhere, way):
    out, back = way.split(";")
    gm("fright ada --secret", out)
    new = Gm(nowhere)
    assert not new.json(back)["notices"]
    new("backup again.db", "export again.jsonl")
    Gm("third.db")("import again.jsonl")
    assert seal(gm) == seal(new) == seal(Gm("again.db")) == seal(Gm("third.db"))


def test_each_import_of_a_first_release_export_gets_a_key_of_its_own():
    one, other = Gm("one.db"), Gm("other.db")
    for gm in (one, other):
        assert "has a new one" in gm(f"import '{FROZEN}/gurps.jsonl'")
    assert one.json("seal") == other.json("seal")
    assert seal(one) != seal(other) and seal(one).startswith("159-")


def test_restoring_a_first_release_backup_warns_of_the_new_key(gm):
    assert "has a new one" in gm(f"restore '{FROZEN}/prime.db'")


@pytest.mark.parametrize(
    ("system", "expected"),
    [("gurps", "159-9e2caddf0852ec728f071ef9a85bd05f"), ("prime", "43-28632cd610d355170e7db424eb6c1783")],
)
def test_a_players_seal_holds_in_every_release(system, expected):
    """These never change. If this fails, so does every seal that a player has kept."""
    gm = Gm(shutil.copy(FROZEN / f"{system}.db", "frozen.db"))
    gm("status")
    sql(gm.db, f"UPDATE seal_key SET key = x'{bytes(range(32)).hex()}'")
    assert seal(gm) == expected


def test_only_the_events_since_a_checkpoint_are_hashed(either, sealed_events):
    lengthen(either, 320)
    either("session start", "status --players", "log --players --limit 1", "backup copy.db")
    assert not sealed_events
    first = seal(either)
    sealed_events.clear()
    either("session end")
    assert sealed_events == list(range(301, 326))
    with Campaign.open(either.db) as campaign:
        campaign.seal(players=True)
        sealed_events.clear()
        campaign.note("one more")
        assert campaign.seal(players=True) == campaign.chronicle(1).seal
    assert [number for number in sealed_events if number > 325] == [326] and min(sealed_events) > 300
    assert either.json(f"verify --seal {first}")["ok"]


def test_a_read_only_file_gives_the_same_seal(gm, monkeypatch):
    lengthen(gm, 120)
    uri = sqlite.uri
    with monkeypatch.context() as patch:
        patch.setattr(sqlite, "uri", lambda path, mode: uri(path, "mode=ro"))
        assert "read-only" in gm.raw("note no").err
        found = seal(gm)
        assert found in gm("replay --players")
    assert not sql(gm.db, "SELECT * FROM checkpoints")
    assert found == seal(gm) and sql(gm.db, "SELECT id FROM checkpoints") == [(100,)]


def test_a_locked_file_gives_the_same_seal(gm, monkeypatch):
    lengthen(gm, 120)
    monkeypatch.setenv("TRACKER_LOCK_WAIT", "0.01")
    with connection(gm.db) as other:
        other.execute("BEGIN IMMEDIATE")
        found = seal(gm)
    assert found == seal(gm)


def test_a_seal_that_was_rolled_back_is_forgotten(gm):
    with Campaign.open(gm.db) as campaign:
        with suppress(KeyError), campaign.transaction():
            campaign.note("never")
            gone = campaign.seal(players=True)
            raise KeyError
        campaign.note("instead")
        assert gone != campaign.seal(players=True) == seal(gm)


@pytest.mark.parametrize(
    "damage", ["checkpoints SET chain = hash", "seal_key SET key = (SELECT hash FROM checkpoints)"]
)
def test_verify_checks_the_checkpoints_and_rebuild_mends_them(either, damage):
    lengthen(either, 120)
    before = seal(either)
    sql(either.db, f"UPDATE {damage}")
    assert "`verify`" in either.refused("export players.jsonl --players")
    assert "checkpoint of the players' seal at #100" in either.raw("verify").err
    either("rebuild", "verify")
    assert (seal(either) == before) == damage.startswith("checkpoints")


def test_a_lost_key_is_named_and_never_made_afresh(gm):
    gm("session start")
    sql(gm.db, "DELETE FROM seal_key")
    for line in ("seal --players", "verify", "export log.jsonl", "backup copy.db"):
        assert "lost the key" in gm.raw(line).err
    ended = json.loads(gm.raw("--json session end").out)
    assert (ended["events"], ended["seal"]) == ([5], None) and "lost the key" in ended["notices"][0]
    assert not list(Path().iterdir())
