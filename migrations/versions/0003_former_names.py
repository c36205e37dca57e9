"""Each character's former names and groups, and who is fighting. The roster is filled again on first use."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("roster", sa.Column("former", sa.Text, nullable=False, server_default=""))
    op.add_column("roster", sa.Column("in_groups", sa.Text, nullable=False, server_default=""))
    op.add_column("roster", sa.Column("fighting", sa.Integer, nullable=False, server_default="0"))
