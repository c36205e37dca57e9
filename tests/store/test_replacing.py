"""A file that is replaced while its campaign is open."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support import Gm, ask, downgrade, sql
from tracker import Campaign, Refusal
from tracker.web.server import create_app

WAYS = pytest.mark.parametrize("replace", [os.replace, shutil.copyfile], ids=["mv", "cp"])


@pytest.fixture
def other():
    Gm("other.db")("init Other --system prime --start 1923-11-02", "character add Zed")
    return "other.db"


@WAYS
def test_a_campaign_opens_the_new_file(gm, other, replace):
    with Campaign.open(gm.db) as campaign:
        assert (campaign.name, campaign.system.name, campaign.calendar.show(0)) == ("Test", "gurps", "day 1 00:00")
        replace(other, gm.db)
        assert (campaign.name, campaign.system.name) == ("Other", "prime")
        assert "1923" in campaign.calendar.show(0)
        assert campaign.injure("zed", 1).events == [3]
    assert gm.json("verify")["events"] == 3


def test_a_copy_that_sqlite_cannot_tell_from_the_old_file_is_noticed(gm):
    gm("backup old.db", "injure ada 3", "backup new.db")
    assert Path("old.db").read_bytes()[:100] == Path("new.db").read_bytes()[:100]
    with Campaign.open("old.db") as campaign:
        assert campaign.status().as_of == 3
        shutil.copyfile("new.db", "old.db")
        assert campaign.status().as_of == 4


@WAYS
def test_play_opens_the_new_file(gm, other, replace):
    with gm.start("--json", "play") as play:
        ask(play, "injure ada 1")
        replace(other, gm.db)
        assert ask(play, "injure zed 1")["seal"] == gm.json("verify")["seal"]


def test_the_live_page_shows_the_new_file(gm, other):
    with Campaign.open(gm.db) as campaign:
        client = create_app(campaign, gm=False, token="").test_client()
        assert "Bram" in client.get("/overview").text
        os.replace(other, gm.db)
        assert client.get("/overview").json["change"][0]["seal"] == gm.json("seal --players")["seal"]
        page = client.get("/overview").text
        assert "Zed" in page and "Other" in page and "Bram" not in page


def test_a_file_that_is_missing_or_newer_is_refused_until_a_good_one_comes(gm, other):
    with Campaign.open(gm.db) as campaign:
        os.replace(gm.db, "older.db")
        with pytest.raises(Refusal, match="no campaign"):
            campaign.note("lost")
        sql(other, "UPDATE tracker_version SET version_num = '0999'")
        os.replace(other, gm.db)
        for _ in range(2):
            with pytest.raises(Refusal, match="newer release"):
                campaign.note("lost")
        downgrade("older.db")
        os.replace("older.db", gm.db)
        assert campaign.note("kept").events == [4]


@pytest.mark.parametrize("written", [False, True])
def test_nothing_is_recorded_in_a_file_that_has_lost_its_name(gm, other, written):
    new = Path(other).read_bytes()
    with Campaign.open(gm.db) as campaign, pytest.raises(Refusal, match="replaced"), campaign.transaction():
        if written:
            campaign.note("before")
        os.replace(other, gm.db)
        campaign.note("after")
    assert gm.json("verify")["events"] == 2
    assert gm.db.read_bytes() == new


def test_a_copy_of_the_log_is_not_finished_from_another_file(gm, other):
    with Campaign.open(gm.db) as campaign:
        pages = campaign.records(campaign.seal())
        os.replace(other, gm.db)
        with pytest.raises(Refusal, match="does not reach the seal"):
            list(pages)


def test_a_change_of_folder_is_no_replacement(other, tmp_path_factory, monkeypatch):
    with Campaign.open(other) as campaign:
        monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
        assert campaign.note("still here").events == [3]
