"""The tables as the newest revision in `migrations/` leaves them. A test holds the two together."""

from sqlalchemy import BigInteger, Column, Integer, LargeBinary, MetaData, Table, Text

REVISION = "0006"

metadata = MetaData()

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    *(Column(name, Integer, nullable=False) for name in ("command", "origin", "holds", "who")),
    Column("time", BigInteger, nullable=False),
    Column("place", Text, nullable=False),
    Column("cause", Integer, nullable=False),
    Column("secret", Integer, nullable=False),
    Column("recorded", BigInteger, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("author", "note", "reason", "kind", "body", "told")),
    Column("hash", LargeBinary, nullable=False),
)

snapshots = Table(
    "snapshots",
    metadata,
    Column("who", Integer, primary_key=True),
    Column("time", BigInteger, primary_key=True),
    Column("place", Text, primary_key=True),
    Column("state", LargeBinary, nullable=False),
)

roster = Table(
    "roster",
    metadata,
    Column("who", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("folded", Text, nullable=False),
    *(Column(name, Integer, nullable=False) for name in ("present", "npc", "retired")),
    *(Column(name, BigInteger, nullable=False) for name in ("joined", "latest", "time")),
    Column("place", Text, nullable=False),
    Column("state", LargeBinary, nullable=False),
    Column("due", Integer, nullable=False),
    Column("former", Text, nullable=False),
    Column("in_groups", Text, nullable=False),
    Column("fighting", Integer, nullable=False),
)

seal_key = Table("seal_key", metadata, Column("key", LargeBinary, nullable=False))

checkpoints = Table(
    "checkpoints",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    *(Column(name, LargeBinary, nullable=False) for name in ("hash", "chain", "tag")),
)

seats = Table(
    "seats",
    metadata,
    Column("role", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("token", "plays", "url")),
)

seat_answers = Table(
    "seat_answers",
    metadata,
    Column("seat", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("number", Integer, nullable=False),
    Column("answer", Text, nullable=False),
    Column("request", Text, nullable=False, server_default=""),
)
