"""Which request each stored answer was given to. For those that are stored already, that is not known."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("seat_answers", sa.Column("request", sa.Text, nullable=False, server_default=""))
