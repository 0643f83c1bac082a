"""Runs that several workers share, and notes that any node can write."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "hands",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("executor_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["executor_id"], ["executors.id"], name=op.f("fk_hands_executor_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_hands")),
    )
    op.add_column("executors", sa.Column("renewed_at", sa.Double(), nullable=True))
    op.add_column("jobs", sa.Column("help_wanted", sa.Text(), nullable=True))
    op.drop_column("runs", "settled")
    op.add_column("run_items", sa.Column("hand", sa.Text(), nullable=True))
    op.add_column("run_texts", sa.Column("sketch", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("note_items", sa.Column("file", sa.Text(), nullable=True))
    op.create_index(op.f("ix_note_items_path"), "note_items", ["path"])
