"""Model calls by their time."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_index("ix_llm_calls_started_at", "llm_calls", ["started_at"])
