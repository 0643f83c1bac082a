"""The Feishu bot, people, notices and weekly reports."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "chat_people",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("last_text", sa.Text(), nullable=True),
        sa.Column("last_chat", sa.Text(), nullable=True),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_chat_people")),
    )
    op.create_table(
        "feishu_bot",
        sa.Column("app_id", sa.Text(), nullable=False),
        sa.Column("open_id", sa.Text(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("alive_at", sa.Double(), nullable=False),
        sa.Column("groups_cursor", sa.Double(), nullable=True),
        sa.Column("directs_cursor", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("app_id", name=op.f("pk_feishu_bot")),
    )
    op.create_table(
        "feishu_chats",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("is_direct", sa.Boolean(), nullable=False),
        sa.Column("cursor", sa.Double(), nullable=True),
        sa.Column("active_at", sa.Double(), nullable=False),
        sa.Column("threads", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feishu_chats")),
    )
    op.create_table(
        "integrations",
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("config", sa.JSON(), nullable=False),
        sa.Column("sealed_secret", sa.Text(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("type", name=op.f("pk_integrations")),
    )
    op.create_table(
        "task_notices",
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("task_id", "kind", "person", name=op.f("pk_task_notices")),
    )
    op.create_table(
        "weekly_reports",
        sa.Column("chat", sa.Text(), nullable=False),
        sa.Column("project_ids", sa.JSON(), nullable=False),
        sa.Column("weekday", sa.Integer(), nullable=False),
        sa.Column("minute", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("chat", name=op.f("pk_weekly_reports")),
    )
    op.create_table(
        "feishu_sent",
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("send_id", sa.Integer(), nullable=False),
        sa.Column("about", sa.Text(), nullable=True),
        sa.Column("is_card", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["send_id"], ["outbox.id"], name=op.f("fk_feishu_sent_send_id")),
        sa.PrimaryKeyConstraint("message_id", name=op.f("pk_feishu_sent")),
    )
    op.create_index(op.f("ix_feishu_sent_send_id"), "feishu_sent", ["send_id"], unique=False)
    op.create_table(
        "task_finishes",
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("fk_task_finishes_task_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("task_id", name=op.f("pk_task_finishes")),
    )
    op.add_column("ingest_events", sa.Column("held_until", sa.Double(), nullable=True))
    op.add_column("outbox", sa.Column("in_doubt_since", sa.Double(), nullable=True))
    op.add_column("reply_receipts", sa.Column("about", sa.Text(), nullable=True))
    op.add_column("reply_receipts", sa.Column("send_id", sa.Integer(), nullable=True))
    op.create_index(op.f("ix_reply_receipts_about"), "reply_receipts", ["about"], unique=False)
    op.create_index(op.f("ix_reply_receipts_send_id"), "reply_receipts", ["send_id"], unique=False)
    # A dispatch that was tried before may have arrived.
    op.execute(
        "UPDATE outbox SET in_doubt_since = created_at WHERE channel = 'openclaw' AND status IN ('sending', 'retrying')"
    )
