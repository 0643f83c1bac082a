"""Which runs are pruned, and the totals of pruned model calls."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("runs", sa.Column("pruned", sa.Text(), nullable=True))
    op.create_table(
        "llm_pruned",
        sa.Column("function", sa.Text(), nullable=False),
        sa.Column("calls", sa.BigInteger(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("function", name=op.f("pk_llm_pruned")),
    )
