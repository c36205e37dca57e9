"""The table with PostgreSQL behind a relay, which counts what is asked of it, and can fail."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from scripts.bench.trips import Wire
from tests.support import Gm, sql
from tests.web.pages import Table
from tracker import Campaign
from tracker.commands import Asker, interpret
from tracker.errors import Unreachable

CUT_OFF = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
CUT_OFF += " AND pid <> pg_backend_pid()"
UNREACHABLE = (503, {"error": "The campaign cannot be reached just now. Tell the GM."})


@pytest.fixture
def gm(empty_postgres):
    (made := Gm(empty_postgres))("init Test", "character add Ada", "character add Bram")
    made.pat = made.json("seat add Pat ada")["token"]
    return made


@pytest.fixture
def wire(gm):
    return Wire(gm.db)


def test_while_it_is_down_only_the_gm_learns_its_address(gm, wire):
    with Table(Gm(wire.url)) as table, Campaign.open(wire.url) as campaign:
        (seat,) = campaign.seats()
        wire.close()
        sql(gm.db, CUT_OFF)
        # The first finds its connection lost, and the others cannot make one.
        for path in ("api/screen", "api/event/2", "api/form?command=spend", "history/event/2", "history/search"):
            assert table.ask(path, gm.pat) == table.run("spend ada 1 qp", gm.pat) == UNREACHABLE
            with pytest.raises(Unreachable) as refused:
                interpret(campaign, Asker(seat=seat), "status")
            assert str(refused.value) == UNREACHABLE[1]["error"]
        status, body = table.run("status")
        assert status == 503 and "127.0.0.1" in body["error"] and "hunter2" not in json.dumps(body)


def test_taps_that_wait_behind_a_silence_all_give_up_with_it_and_can_be_sent_again(gm, wire, monkeypatch):
    monkeypatch.setenv("TRACKER_LOCK_WAIT", "0.5")

    def tap(key):
        return table.run("spend ada 1 qp", gm.pat, Idempotency_Key=key)

    with Table(Gm(wire.url)) as table, ThreadPoolExecutor(5) as pool:
        wire.silent, connections = True, wire.connections
        assert list(pool.map(tap, "abcde")) == [UNREACHABLE] * 5
        assert wire.connections == connections
        wire.silent = False
        assert [status for status, _ in pool.map(tap, "abcdeab")] == [200] * 7
    assert gm.pool("Ada", "qp") == "5/10"


def test_a_silence_in_mid_command_records_nothing_and_frees_the_lock(gm, wire, monkeypatch):
    monkeypatch.setenv("TRACKER_LOCK_WAIT", "0.5")
    with Campaign.open(wire.url) as campaign:
        with pytest.raises(Unreachable, match=r"no answer for 3\.5 seconds"), campaign.transaction():
            campaign.note("lost")
            wire.silent = True
        wire.silent = False
        assert campaign.note("kept").events == [4]


@pytest.mark.parametrize("path", ["api/screen", "history/overview"])
def test_screens_share_one_watcher(gm, path):
    """With the database so far away, nine polls are all in hand before a second look has begun."""
    wire = Wire(gm.db, 0.1)
    with Table(Gm(wire.url)) as table, ThreadPoolExecutor(9) as pool:
        table.ask(path, gm.pat)
        statuses = []
        trips = wire.trips(lambda: statuses.extend(pool.map(lambda _: table.ask(path, gm.pat)[0], range(9))))
    assert statuses == [200] * 9 and 1 <= trips <= 4


def test_a_waiting_screen_learns_that_its_link_has_ended(gm, wire):
    with Table(Gm(wire.url)) as table, ThreadPoolExecutor(1) as pool:
        version, asked = table.ask("api/screen", gm.pat)[1]["version"], len(wire.asked)
        waiting = pool.submit(table.ask, f"api/screen?have={version}", gm.pat)
        while len(wire.asked) < asked + 2:
            time.sleep(0.01)
        with Campaign.open(gm.db) as campaign, campaign.transaction():
            campaign.remove_seat("Pat")
            campaign.note("Pat has gone")
        assert waiting.result()[0] == 401
