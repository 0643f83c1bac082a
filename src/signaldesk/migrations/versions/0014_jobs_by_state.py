"""The latest jobs in a state are found without sorting them all."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.drop_index(op.f("ix_jobs_state"), "jobs")
    op.create_index("ix_jobs_state", "jobs", ["state", "created_at"])
