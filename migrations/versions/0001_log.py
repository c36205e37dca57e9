"""The log."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "events",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("command", "origin", "holds", "who")),
        sa.Column("time", sa.BigInteger, nullable=False),
        # Places sort by their bytes, whatever the server's language.
        sa.Column("place", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("cause", sa.Integer, nullable=False),
        sa.Column("secret", sa.Integer, nullable=False),
        sa.Column("recorded", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("author", "note", "reason", "kind", "body", "told")),
        sa.Column("hash", sa.LargeBinary, nullable=False),
    )
    # In SQLite the index holds all that the fold reads, which makes a rebuild a quarter quicker for a sixth more disk.
    # PostgreSQL's index rows are too small for a long note.
    folded = ["origin", "cause", "kind", "body"] if op.get_bind().dialect.name == "sqlite" else []
    op.create_index("events_timeline", "events", ["who", "time", "place", *folded])
    for name, columns, condition in (
        ("events_corrections", ["origin", "id", "holds"], "origin < id"),
        ("events_results", ["who", "cause"], "cause > 0"),
        ("events_campaign", ["kind", "id", "origin", "who"], "who = 0"),
        ("events_secret", ["who", "kind"], "secret > 0"),
    ):
        op.create_index(name, "events", columns, sqlite_where=sa.text(condition), postgresql_where=sa.text(condition))
