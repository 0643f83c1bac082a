"""Which item a model call was about, and outcomes that can be counted from an index."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("llm_calls", sa.Column("subject", sa.Text(), nullable=True))
    op.create_index("ix_run_items_outcome", "run_items", ["run_id", "outcome", "position", "feed", "item_id"])
