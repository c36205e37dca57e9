"""Keys that make a retry safe."""

import shutil

import pytest

from tests.support import ROOT, sql
from tracker import Campaign, Refusal
from tracker.commands import Asker, interpret_once
from tracker.store import seats


@pytest.fixture
def campaign(either):
    with Campaign.open(either.db) as opened:
        yield opened


def keys(db):
    return [key for (key,) in sql(db, "SELECT key FROM seat_answers ORDER BY number")]


def test_a_key_belongs_to_one_request_of_one_seat(either, campaign):
    pat = Asker(seat=campaign.add_seat("Pat", "ada"))
    first = interpret_once(campaign, pat, "spend ada 1 qp", "k")
    assert interpret_once(campaign, pat, ["spend", "ada", "1", "qp"], "k") == first
    for other in ("spend ada 2 qp", "status"):
        with pytest.raises(Refusal, match="used for another request"):
            interpret_once(campaign, pat, other, "k")
    assert interpret_once(campaign, Asker(), "spend ada 2 qp", "k")["events"] == [5]
    assert either.pool("Ada", "qp") == "7/10"


def test_only_what_changed_something_is_stored(either, campaign):
    for line in ("log", "audit ada", "seal --players", "session list", "seat list", "help", "injure ada 1 --dry-run"):
        assert interpret_once(campaign, Asker(), line, "same")["text"]
    links = [interpret_once(campaign, Asker(), "seat add Pat ada", "seat") for _ in range(2)]
    assert links[0] == links[1] and keys(either.db) == ["seat"]


def test_a_reading_does_not_wait_for_a_writer(either, monkeypatch):
    monkeypatch.setenv("TRACKER_LOCK_WAIT", "0.1")
    with Campaign.open(either.db) as campaign, Campaign.open(either.db) as writer, writer.transaction():
        assert "Ada" in interpret_once(campaign, Asker(), "--json LOG", "k")["text"]


def test_only_the_latest_keys_are_kept(either, campaign):
    sql(
        either.db, f"INSERT INTO seat_answers VALUES ('', 'old', 1, '', ''), ('', 'late', {seats.ANSWERS_KEPT}, '', '')"
    )
    interpret_once(campaign, Asker(), "note new", "new")
    assert keys(either.db) == ["late", "new"]


def test_a_retry_across_the_upgrade_is_not_recorded_again():
    shutil.copy(ROOT / "tests/frozen/format-2/gurps.db", "old.db")
    sql("old.db", """INSERT INTO seat_answers VALUES ('', 'before', 9999, '{"text": "first"}')""")
    with Campaign.open("old.db") as campaign:
        assert interpret_once(campaign, Asker(), "note again", "before") == {"text": "first"}
