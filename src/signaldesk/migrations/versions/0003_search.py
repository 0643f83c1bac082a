"""Documents, their passages and the search index."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "documents",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("tags", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_documents")),
    )
    op.create_table(
        "passages",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("document_id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["document_id"], ["documents.id"], name=op.f("fk_passages_document_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_passages")),
    )
    op.create_index(op.f("ix_passages_document_id"), "passages", ["document_id"], unique=False)
    if op.get_bind().dialect.name == "sqlite":
        # Only which passages hold a term is stored: no text, positions or lengths.
        op.execute(
            "CREATE VIRTUAL TABLE passage_terms USING fts5"
            "(terms, content='', detail=none, columnsize=0, tokenize=\"ascii tokenchars '+#=^~'\")"
        )
        # Merging eight segments at a time, not four, makes indexing cheaper.
        op.execute("INSERT INTO passage_terms (passage_terms, rank) VALUES ('automerge', 8)")
    else:
        op.execute("CREATE TABLE passage_terms (id integer PRIMARY KEY, terms tsvector NOT NULL)")
        # Every look-up reads the whole pending list, so it is kept short.
        op.execute("CREATE INDEX ix_passage_terms ON passage_terms USING gin (terms) WITH (gin_pending_list_limit=256)")
