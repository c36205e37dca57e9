"""`Campaign.transaction` is all or nothing, whatever its caller catches."""

from contextlib import contextmanager, suppress

import pytest
from sqlalchemy import event

from tests.support import Gm, sql
from tracker import Campaign, Refusal


@contextmanager
def failing_block(db, cause, then=lambda campaign: campaign.note("after")):
    """Yields in the middle of a block, and checks that the block raises and stores nothing."""
    with Campaign.open(db) as campaign:
        seal = campaign.seal()
        with pytest.raises(Refusal, match=f"transaction has failed.*{cause}"), campaign.transaction():
            campaign.note("before")
            yield campaign
            with suppress(Refusal):
                then(campaign)
        assert campaign.verify().seal == seal
        assert campaign.note("afresh").events == [int(seal.split("-")[0]) + 1]


@pytest.mark.parametrize("then", [Campaign.seal, Campaign.start_battle, lambda campaign: None])
def test_a_full_disk_fails_the_block(gm, then):
    with failing_block(gm.db, "full", then) as campaign:
        campaign._connection.db.sql("PRAGMA max_page_count = 30")
        with pytest.raises(Refusal, match="full"):
            for _ in range(100):
                campaign.note("x" * 1900)


def test_a_dropped_connection_fails_the_block(empty_postgres):
    Gm(empty_postgres)("init Test")
    with failing_block(empty_postgres, "was lost") as campaign:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        sql(empty_postgres, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        with pytest.raises(Refusal, match="was lost"):
            campaign.note("lost")


def test_a_character_that_the_database_cannot_hold_fails_the_block(postgres):
    sql(postgres, "CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
    Gm(url := postgres.removesuffix("postgres") + "latin")("init Test")
    with failing_block(url, "LATIN1") as campaign, pytest.raises(Refusal, match="LATIN1"):
        campaign.note("\N{SKULL}")


@pytest.mark.parametrize(
    ("statement", "error"), [("INSERT INTO roster", MemoryError), ("SELECT", KeyboardInterrupt)], ids=["write", "read"]
)
def test_an_interrupted_command_fails_the_block(either, statement, error):
    if statement == "SELECT" and "://" not in str(either.db):
        statement = "INSERT INTO events"  # An interrupted read leaves a file's transaction as it was.

    def interrupt(cursor, text, *_):
        if statement in text:
            raise error

    with failing_block(either.db, error.__name__) as campaign:
        engine = campaign._connection.db.connection.engine
        hook = "do_execute_no_params" if "://" in str(either.db) else "do_execute"
        event.listen(engine, hook, interrupt)
        with pytest.raises(error):
            campaign.injure("ada", 1)
        event.remove(engine, hook, interrupt)


def test_an_inner_block_left_half_done_fails_the_outer(either):
    with failing_block(either.db, "nobody") as campaign, suppress(Refusal), campaign.transaction():
        campaign.injure("ada", 1)
        campaign.injure("nobody", 1)


@pytest.mark.parametrize("stale", [False, True])
def test_an_ordinary_refusal_lets_the_block_go_on(either, stale):
    if stale:
        sql(either.db, "DELETE FROM snapshots")
    with Campaign.open(either.db) as campaign, campaign.transaction():
        for _ in range(2):
            with pytest.raises(Refusal, match="nobody"):
                campaign.injure("nobody", 1)
            campaign.injure("ada", 1)
    assert either.pool("Ada", "hp") == "8/10"
