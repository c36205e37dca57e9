"""The table's HTTP API."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import Gm, sql
from tests.test_docs import blocks
from tests.web.pages import Table, serving
from tracker.web.table import limits


@pytest.fixture
def table(gm):
    with Table(gm) as served:
        served.pat = gm.json("seat add Pat ada")["token"]
        yield served


def test_each_refusal_has_its_status_and_records_nothing(gm, table):
    seal, pat, own = gm("seal"), table.pat, table.token
    for status, line, token in [
        (401, "status", "nonsense"),
        (401, "status", " "),
        (403, "heal ada 1", pat),
        (403, "spend bram 1 qp", pat),
        (403, "export out.jsonl", own),
        (403, "character import /etc/hostname", own),
        (403, "--db other.db status", own),
        (403, "audit ada --csv out.csv", own),
        (400, "spend", pat),
        (400, "", pat),
        (422, "spend ada 99 qp", pat),
        (422, "note \0", pat),
        (413, "note " + "x" * limits.COMMAND_BYTES, pat),
    ]:
        got, body = table.run(line, token)
        assert (got, list(body)) == (status, ["error"]), line
    for body in (b"{", b"[]", b"{}", b'{"line": 3}', b'{"line": "\xff"}', b'{"x":' + b"[" * 19_000):
        assert table.ask("api/command", pat, body)[0] == 400, body[:20]
    assert [table.ask(path, pat, b"{}")[0] for path in ("api/sheet", "api/campaign")] == [403, 403]
    assert [table.ask(path, pat)[0] for path in ("api/seats", "api/form?command=injure")] == [403, 403]
    assert [table.ask(path, "")[0] for path in ("api/screen", "history/overview", "api/event/2")] == [401] * 3
    assert gm("seal") == seal


def test_a_key_records_and_rolls_once_across_races_and_restarts(either):
    pat = either.json("seat add Pat ada")["token"]
    with Table(either) as table, ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: table.run("check ada dx", pat, Idempotency_Key="a"), range(6)))
        own = table.token
        table.restart()
        answers.append(table.run("check ada dx", pat, Idempotency_Key="a"))
        assert answers[0][0] == 200 and answers == [answers[0]] * 7
        assert table.run("check ada dx", own, Idempotency_Key="a")[1]["events"] == [5]
    assert [line["author"] for line in either.json("log --kind check")["log"]] == ["Pat", "gm"]


def test_a_key_that_is_used_for_another_line_or_sheet_is_refused(gm, table):
    def sheet(name, key):
        return table.ask("api/sheet?name=a.csv", table.token, f"name\n{name}\n".encode(), Idempotency_Key=key)[0]

    assert [table.run(f"injure ada {amount}", Idempotency_Key="a")[0] for amount in (1, 2, 1)] == [200, 422, 200]
    assert [sheet("Kit", "a"), sheet("Kit", "b"), sheet("Rex", "b"), sheet("Kit", "b")] == [422, 200, 422, 200]
    assert table.run("status", Idempotency_Key="k" * 201)[0] == 400
    assert gm.json("verify")["events"] == 5


def test_it_goes_on_once_the_database_has_dropped_its_connections(empty_postgres):
    (gm := Gm(empty_postgres))("init Test", "character add Ada")
    with Table(gm) as table:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        sql(empty_postgres, f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
        statuses = [table.run("injure ada 1", Idempotency_Key="a")[0] for _ in range(3)]
    assert set(statuses) <= {200, 503} and statuses[-1] == 200
    assert gm.pool("Ada", "hp") == "9/10"


def test_a_flood_is_refused_and_holds_up_no_other_seat(table):
    statuses = (table.ask("api/seats", table.pat)[0] for _ in range(20 * limits.BURST))
    assert 429 in statuses
    assert table.run("status")[0] == 200


def test_a_screen_gets_only_what_changed_and_a_phone_nothing_of_a_secret(gm, table):
    first = table.ask("api/screen", table.pat)[1]
    gm("character add Ghoul --npc", "note poison --secret", "fright ada whispers --ask --secret")
    assert table.ask(f"api/screen?have={first['version']}", table.pat)[1] == first | {"zones": {}}
    gm("injure bram 2")
    zones = table.ask(f"api/screen?have={first['version']}", table.pat)[1]["zones"]
    assert {zone: list(change["html"]) for zone, change in zones.items()} == {"party": ["Bram"], "log": ["7"]}
    assert "Ghoul" not in json.dumps(table.ask("history/overview", table.pat))
    assert "Ghoul" in json.dumps(table.ask("history/overview", table.token))
    assert table.ask("api/event/5", table.pat)[0] == 422
    gm("seat link Pat")
    assert table.ask("api/screen", table.pat)[0] == 401


def test_the_manuals_bot_runs(gm, table, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    exec(blocks("docs/table.md", "python")[0], bot := {})
    for _ in range(2):
        assert "QP 10 -> 8/10" in bot["reply"](table.url, table.pat, "m1", "spend ada 2 qp")
    assert "for the GM" in bot["reply"](table.url, table.pat, "m2", "heal ada 2 qp")
    assert gm.pool("Ada", "qp") == "8/10"


def test_only_the_gm_is_told_which_database_is_lost(gm, table):
    gm.db.rename(gm.db.with_suffix(".moved"))
    for path, token in (("api/screen", table.pat), ("history/overview", "nonsense"), ("api/screen", table.token)):
        status, body = table.ask(path, token)
        assert (status, str(gm.db) in body["error"]) == (503, token == table.token)


def test_a_new_link_ends_the_gms_old_one_and_no_players(gm, table):
    with Table(gm, 0, "--new-link") as again:
        assert [again.run("status", token)[0] for token in (table.token, again.token, table.pat)] == [401, 200, 200]


def test_a_new_link_ends_the_one_that_watchers_had(gm):
    tokens = []
    for options in ((), (), ("--new-link",)):
        with serving(gm, "--host", "0.0.0.0", *options) as url:
            tokens.append(url.partition("token=")[2])
    assert tokens[0] == tokens[1] != tokens[2]


def test_links_survive_a_restore_under_a_running_table(gm, table):
    gm("backup copy.db")
    assert table.run("spend ada 1 qp", table.pat, Idempotency_Key="a")[0] == 200
    version = table.ask("api/screen", table.pat)[1]["version"]
    assert "Pat's link still works, and plays Ada." in gm("restore copy.db")
    assert gm.json("seat add Sam bram")["url"].startswith(table.url)
    assert "own" in table.ask(f"api/screen?have={version}", table.pat)[1]["zones"]
    assert table.run("status")[0] == 200
    assert table.run("spend ada 1 qp", table.pat, Idempotency_Key="a")[0] == 200
    assert gm.pool("Ada", "qp") == "9/10"


def test_the_gms_link_survives_a_backup_that_is_moved_into_place(gm, table):
    gm("backup copy.db")
    shutil.move("copy.db", gm.db)
    assert [table.ask("api/screen", token)[0] for token in (table.token, table.pat)] == [200, 401]
    assert gm.json("seat add Pat ada")["url"].startswith(table.url)


@pytest.mark.parametrize("by_hand", [False, True])
def test_no_link_opens_another_campaign(gm, table, by_hand):
    Gm("other.db")("init Other", "character add Kit")
    shutil.move("other.db", gm.db) if by_hand else gm("restore other.db")
    (status, body), (players, _) = table.run("status"), table.run("status", table.pat)
    assert (status, players) == (401, 401) and "Start `table` again" in body["error"]
    assert by_hand or gm.json("seat add Pat kit")["url"].startswith(table.url)
