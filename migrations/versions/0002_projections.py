"""The projections. They start empty, and are filled from the log on first use."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

PLACE = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "snapshots",
        sa.Column("who", sa.Integer, primary_key=True),
        sa.Column("time", sa.BigInteger, primary_key=True),
        sa.Column("place", PLACE, primary_key=True),
        sa.Column("state", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "roster",
        sa.Column("who", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded", sa.Text, nullable=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("present", "npc", "retired")),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("joined", "latest", "time")),
        sa.Column("place", PLACE, nullable=False),
        sa.Column("state", sa.LargeBinary, nullable=False),
        sa.Column("due", sa.Integer, nullable=False),
    )
