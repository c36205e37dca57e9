"""A mirror in memory answers as the server would."""

from random import Random

import pytest

from scripts.bench.trips import Wire
from tests.campaigns import NAMES, play, take
from tests.support import Gm, downgrade, sql
from tracker import Campaign, Refusal
from tracker.commands import Asker, interpret, interpret_once
from tracker.errors import Unreachable
from tracker.store import mirror


@pytest.fixture
def gm(empty_postgres):
    (made := Gm(empty_postgres))("init Test", "character add Ada", "character add Bram")
    return made


def mirrored(url):
    (campaign := Campaign.open(url)).keep_mirror()
    return campaign


def readings(campaign):
    lines = ("status", "log --limit 30", "log --players --search a", "audit party", "stats", "seal --players")
    return [interpret(campaign, Asker(), line).json for line in lines]


@pytest.mark.parametrize("seed", [1, 2])
def test_any_play_by_it_and_by_others_leaves_the_two_alike(empty_postgres, seed, monkeypatch):
    monkeypatch.setattr(mirror, "PAGE", 3)
    Gm(empty_postgres)("init Test")
    with mirrored(empty_postgres) as near, Campaign.open(empty_postgres) as far:
        near.dice = far.dice = Random(seed)
        for name in NAMES:
            take(far, ("add_character", (name,), {}))
        for stretch in range(6):
            assert list(play((near, far)[stretch % 2], 10 * seed + stretch, 25))
            if stretch == 2:
                far.rebuild()
            assert readings(near) == readings(far)
        assert far.verify().ok


def test_it_takes_back_what_the_server_did_not_commit(gm):
    with mirrored(gm.db) as campaign:
        with pytest.raises(Refusal, match="Nobody"), campaign.transaction():
            campaign.injure("ada", 3)
            raise Refusal("Nobody meant that.")
        sql(gm.db, "ALTER TABLE events ADD CHECK (note <> 'no')")
        with pytest.raises(Unreachable):
            campaign.injure("ada", 2, note="no")
        assert campaign.injure("ada", 1).events == [4]
    assert gm.pool("Ada", "hp") == "9/10" and gm("verify")


@pytest.mark.parametrize("since", [(), ("injure bram 1", "injure bram 2", "injure bram 3")], ids=["shorter", "longer"])
def test_it_follows_a_database_that_is_restored(gm, since):
    gm("backup copy.db", "injure ada 5")
    with mirrored(gm.db) as campaign:
        sql(gm.db, "DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
        gm("restore copy.db", *since)
        with Campaign.open(gm.db) as plain:
            assert readings(campaign) == readings(plain)


def test_it_rebuilds_both_after_an_upgrade_and_works_through_a_pooler(pooled):
    (gm := Gm(pooled))("init Test", "character add Ada")
    downgrade(pooled)
    with mirrored(pooled) as campaign:
        campaign.injure("ada", 1)
    assert gm.pool("Ada", "hp") == "9/10" and gm("verify")


def test_any_tap_takes_few_round_trips_unless_the_log_is_too_long(gm, monkeypatch):
    with mirrored((wire := Wire(gm.db)).url) as campaign:
        pat = Asker(seat=campaign.add_seat("Pat", "ada"))
        taps = [(Asker(), "check ada dx --ask"), (pat, "roll ada"), (Asker(), "rest 1h"), (Asker(), "undo")]

        def trips(key):
            return [wire.trips(lambda tap=tap: interpret_once(campaign, *tap, key + tap[1])) for tap in taps]

        assert max(trips("near")) <= 5
        monkeypatch.setattr(mirror, "MOST_EVENTS", 5)
        assert max(trips("far")) > 5
    assert gm("verify")
