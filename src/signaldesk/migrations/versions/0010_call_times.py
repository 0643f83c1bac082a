"""Model calls by their time."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_index("ix_llm_calls_started_at", "llm_calls", ["started_at"])
