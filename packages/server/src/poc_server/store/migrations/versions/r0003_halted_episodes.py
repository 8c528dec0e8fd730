"""An unfinished episode can say why nobody is playing it."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("episodes", sa.Column("halted", sa.Text, nullable=True))
