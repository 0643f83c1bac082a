"""Editions, picks and the schedule."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "editions",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("date", sa.Text(), nullable=False),
        sa.Column("kept", sa.Integer(), nullable=False),
        sa.Column("approval", sa.Text(), nullable=True),
        sa.Column("content", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_editions")),
    )
    op.create_index(op.f("ix_editions_date"), "editions", ["date"], unique=False)
    op.create_table(
        "schedules",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_schedules")),
    )
    op.create_table(
        "edition_items",
        sa.Column("item_id", sa.Text(), nullable=False),
        sa.Column("edition_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=True),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["edition_id"], ["editions.id"], name=op.f("fk_edition_items_edition_id")),
        sa.PrimaryKeyConstraint("item_id", name=op.f("pk_edition_items")),
    )
    op.create_index(op.f("ix_edition_items_edition_id"), "edition_items", ["edition_id"], unique=False)
    op.create_table(
        "edition_sends",
        sa.Column("edition_id", sa.Integer(), nullable=False),
        sa.Column("send_id", sa.Integer(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["edition_id"], ["editions.id"], name=op.f("fk_edition_sends_edition_id")),
        sa.ForeignKeyConstraint(["send_id"], ["outbox.id"], name=op.f("fk_edition_sends_send_id")),
        sa.PrimaryKeyConstraint("edition_id", "send_id", name=op.f("pk_edition_sends")),
    )
    op.create_table(
        "picks",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("edition_id", sa.Integer(), nullable=False),
        sa.Column("numbers", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("origin", sa.Text(), nullable=True),
        sa.Column("reported", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["edition_id"], ["editions.id"], name=op.f("fk_picks_edition_id")),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("fk_picks_job_id")),
        sa.PrimaryKeyConstraint("job_id", name=op.f("pk_picks")),
    )
    op.create_table(
        "edition_runs",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("edition_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["edition_id"], ["editions.id"], name=op.f("fk_edition_runs_edition_id")),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_edition_runs_run_id")),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_edition_runs")),
    )
    op.create_table(
        "mornings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=True),
        sa.Column("waits", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("published", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_mornings_run_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_mornings")),
    )
    op.create_index(op.f("ix_mornings_step"), "mornings", ["step"], unique=False)
