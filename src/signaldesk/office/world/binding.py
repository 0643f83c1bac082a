"""Tying Feishu users to members, and making them approvers. Chat, the API and the command all do it here."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection

from signaldesk.chat import people as seen
from signaldesk.core.errors import InputError, NotFound
from signaldesk.core.paging import Page, Paging
from signaldesk.core.text import fold, one_line
from signaldesk.office.world import people, snapshot, store
from signaldesk.office.world.models import Name


class Binding(BaseModel):
    model_config = ConfigDict(extra="forbid")

    member: Annotated[Name | None, Field(description="Added if new. Default: who they are, else their name.")] = None
    approver: Annotated[bool | None, Field(description="Default: as it is.")] = None


class Sender(seen.Person):
    member: str | None
    is_approver: bool


def senders(conn: Connection, paging: Paging, known: snapshot.World | None = None) -> Page[Sender]:
    rows, total = paging.of(conn, seen.LATEST)
    world = known or _team(conn)
    return Page(items=[_described(world, seen.Person(**row._mapping)) for row in rows], total=total)


def bind(conn: Connection, person: str, binding: Binding) -> Sender:
    """A member has one Feishu id, and an id one member."""
    person = f"feishu:{person.removeprefix('feishu:')}"
    if (row := seen.get(conn, person)) is None:
        raise NotFound(f"Nobody with the id {one_line(person, 60)} has written to the bot or been mentioned.")
    editor, world = store.Editor(conn), _team(conn)
    former = people.member_of(world, person)
    if not (name := binding.member or (former.name if former else row.name)):
        raise InputError("member: Feishu has not given this person's name, so give one.")
    member = next((member for member in world.members if fold(member.name) == fold(name)), None)
    if member and not binding.member and people.feishu_id(member) not in (None, person):
        raise InputError(
            f"member: '{member.name}' is somebody else on Feishu. Give another name, or that one to rebind it."
        )
    if former and former is not member:
        editor.save("members", {"chat_ids": [id_ for id_ in former.chat_ids if id_ != person]}, former.id)
    if member:
        name = member.name
        others = [id_ for id_ in member.chat_ids or [name] if not id_.startswith("feishu:")]
        editor.save("members", {"chat_ids": [*others, person]}, member.id)
    else:  # somebody who is added to approve has no hours to be given work in
        editor.save(
            "members", {"name": name, "chat_ids": [person], **({"weekly_hours": 0} if binding.approver else {})}
        )
    if binding.approver is not None:
        others = [approver for approver in world.charter.approvers if fold(approver) not in (fold(name), fold(person))]
        approvers = [*others, name] if binding.approver else others
        store.set_charter(conn, world.charter.model_copy(update={"approvers": approvers}))
    return _described(_team(conn), seen.Person(**row._mapping))


def _team(conn: Connection) -> snapshot.World:
    """Without the tasks, which are most of the world."""
    return snapshot.World(charter=store.charter(conn), members=store.rows(conn, "members"))


def _described(world: snapshot.World, person: seen.Person) -> Sender:
    member = people.member_of(world, person.id)
    return Sender(
        **dict(person), member=member.name if member else None, is_approver=people.is_approver(world, person.id)
    )
