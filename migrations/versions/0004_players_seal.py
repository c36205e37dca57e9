"""The key of the players' seal, and its checkpoints. Those start empty, and are filled when a seal is asked for."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    keys = op.create_table("seal_key", sa.Column("key", sa.LargeBinary, nullable=False))
    # It is made now, and not on first use, so that a read-only file has one too.
    op.execute(keys.insert().values(key=secrets.token_bytes(32)))
    op.create_table(
        "checkpoints",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.LargeBinary, nullable=False) for name in ("hash", "chain", "tag")),
    )
