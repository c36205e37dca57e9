"""PostgreSQL as other people set it up."""

from scripts.bench.trips import Wire
from tests.support import Gm, downgrade, sql
from tracker import Campaign
from tracker.store.postgresql import PostgreSQL


def test_it_works_through_a_pooler_and_leaves_nothing_on_its_connection(pooled):
    gm = Gm(pooled)
    gm("init Test", "character add Ada", "character add Bram")
    with Campaign.open(pooled) as one, Campaign.open(pooled) as other:
        for _ in range(10):
            one.fright("party", "rats")
            other.note("between")
    assert gm.json("verify")["events"] == 33
    assert sql(pooled, "SELECT name FROM pg_prepared_statements") == []
    assert sql(pooled, "SELECT current_setting('enable_sort'), current_setting('lock_timeout')") == [("on", "0")]


def test_pgoptions_is_obeyed(empty_postgres, monkeypatch):
    sql(empty_postgres, "CREATE SCHEMA games")
    monkeypatch.setenv("PGOPTIONS", "-c search_path=games")
    Gm(empty_postgres)("init Test", "character add Ada")
    assert sql(empty_postgres, "SELECT count(*) FROM games.events") == [(2,)]


def test_the_campaign_is_found_and_kept_together_anywhere_on_the_search_path(empty_postgres):
    gm = Gm(empty_postgres)
    gm("init Test", "character add Ada")
    sql(gm.db, "CREATE SCHEMA gm")
    assert "Ada" in gm("status")
    assert "holds a campaign already" in gm.refused("init Again")
    sql(gm.db, "DROP TRIGGER events_in_order ON events")
    gm("rebuild")
    downgrade(gm.db)
    gm("status")
    sql(gm.db, "DROP SCHEMA gm RESTRICT")
    assert gm.json("verify")["events"] == 2


def test_a_log_with_a_second_init_can_be_copied(empty_postgres, monkeypatch):
    gm = Gm(empty_postgres)
    gm("init Test", "character add Ada")
    with monkeypatch.context() as blind:
        # Release 1.0.0 looked for the tables in the first schema only.
        blind.setattr(PostgreSQL, "table_names", lambda db: set())
        gm.raw("init Again --system prime")
    assert sql(gm.db, "SELECT count(*) FROM events WHERE kind = (SELECT kind FROM events WHERE id = 1)") == [(2,)]
    gm("backup copy.db", "export log.jsonl", "rebuild")
    Gm("moved.db")("import log.jsonl")
    for copy in (gm, Gm("copy.db"), Gm("moved.db")):
        assert copy.json("verify")["seal"] == gm.json("seal")["seal"]
        assert copy.pool("Ada", "sp") == "10/10"
        assert copy("log", "replay", "status").startswith("Test")


def test_a_party_command_and_its_undo_take_few_round_trips(empty_postgres):
    Gm(empty_postgres)("init Test", *(f"character add {name}" for name in "ABCDEF"), "wait 1h", "retime 8 2h")
    wire = Wire(empty_postgres)
    with Campaign.open(wire.url) as campaign:
        campaign.status()
        # A threat with no modifier costs one more, to look for a monster of that name.
        for command, most in (
            (lambda: campaign.fright("party", "moth"), 5),
            (lambda: campaign.fright("party", "moth", mod=-1), 4),
            (lambda: campaign.rest("10m"), 4),
        ):
            assert 3 <= wire.trips(command) <= most
            assert wire.trips(campaign.undo) <= 12


def test_text_that_looks_like_sql_stays_text(either):
    text = "100% ');-- \\' %s $$ \\"
    with Campaign.open(either.db) as campaign:
        campaign.note(text)
        campaign.add_character("O'Rat %s", npc=True, count=101, note=text)
        assert len(list(campaign.log(search=text))) == 102 and campaign.verify().ok
