"""The knowledge base that notes go to: the configured id, else the one of that name, else a new one."""

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.clients.ima import Ima, ImaError, Trouble
from signaldesk.core.db import Json, metadata, upsert
from signaldesk.core.lanes import Lane
from signaldesk.core.settings import ImaAccount
from signaldesk.core.text import fingerprint
from signaldesk.notes.ima.once import Write, once

_LONGEST_NAME = 25

# The bases that we created, or may have. Not in a send's checkpoint, because the next send must know too.
ima_bases = sa.Table(
    "ima_bases",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("creation", Json, nullable=False),
)


async def resolve(ima: Ima, account: ImaAccount, lane: Lane) -> str:
    """Any failure to look raises, so that only a base which is surely absent is created."""
    if account.base_id and await ima.has_base(account.base_id):
        return account.base_id
    name, key = account.base_name, fingerprint(account.url, account.client_id, account.base_name)
    stored = await lane.db.read(lambda conn: conn.scalar(sa.select(ima_bases.c.creation).where(ima_bases.c.key == key)))
    creation = Write.model_validate(stored or {})
    if creation.id:
        if await ima.has_base(creation.id):
            return creation.id
        creation.id, creation.in_doubt = None, True  # deleted, renumbered, or too new to show

    def record(conn: Connection) -> None:
        insert = upsert(conn, ima_bases).values(key=key, creation=creation)
        conn.execute(insert.on_conflict_do_update(index_elements=["key"], set_={"creation": creation}))

    async def find() -> str | None:
        return found

    found = await named(ima, name)
    if found and not creation.in_doubt:
        return found
    try:
        return await once(creation, lambda: lane.commit(record, durable=True), lambda: ima.create_base(name), find)
    except ImaError as error:
        if error.trouble is not Trouble.REFUSED:
            raise
        advice = f"Create a knowledge base named '{name}' (at most {_LONGEST_NAME} characters) in the IMA app."
        raise ImaError(f"{error} {advice}", Trouble.REFUSED) from None


async def named(ima: Ima, name: str) -> str | None:
    found = await ima.bases_named(name)
    if len(found) > 1:
        raise ImaError(
            f"IMA has {len(found)} knowledge bases named '{name}'. "
            f"Set IMA_DAILY_KNOWLEDGE_BASE_ID to one of {', '.join(found)}.",
            Trouble.REFUSED,
        )
    return found[0] if found else None
