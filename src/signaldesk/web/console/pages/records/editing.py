"""One form for every kind of record."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Response
from pydantic import BaseModel, Json

from signaldesk.core.errors import InputError, NotFound
from signaldesk.office.sheets.vocabulary import VALUES, Sheet
from signaldesk.office.world import editing, store
from signaldesk.office.world.models import Kind
from signaldesk.web.console.forms import Form
from signaldesk.web.console.office import AtOffice, Office
from signaldesk.web.console.visit import within_console

routes = APIRouter(prefix="/ui")
# A record's id, or "new".
Which = Annotated[str, Path(pattern=r"^(new|[1-9][0-9]{0,8})$")]
_LISTS: dict[Sheet, str] = {
    "members": "/ui/team",
    "projects": "/ui/projects",
    "tasks": "/ui/projects/tasks",
    "budgets": "/ui/projects/budgets",
    "risks": "/ui/projects/risks",
    "charter": "/ui/team/charter",
}


class _Shown(BaseModel):
    seen: Json[dict[str, str]]


@routes.get("/team/charter")
def show_charter(office: AtOffice) -> Response:
    return _show(office, "charter", None, "")


@routes.post("/team/charter")
def save_charter(office: AtOffice) -> Response:
    return _save(office, "charter", None)


@routes.get("/team/members/{which}")
def show_member(office: AtOffice, which: Which, back: str = "") -> Response:
    return _show(office, "members", _id(which), back)


@routes.post("/team/members/{which}")
def save_member(office: AtOffice, which: Which) -> Response:
    return _save(office, "members", _id(which))


@routes.get("/projects/{kind}/{which}")
def show(office: AtOffice, kind: Kind, which: Which, back: str = "") -> Response:
    return _show(office, kind, _id(which), back)


@routes.post("/projects/{kind}/{which}")
def save(office: AtOffice, kind: Kind, which: Which) -> Response:
    return _save(office, kind, _id(which))


@routes.post("/records/{kind}/{which}/delete")
def delete(office: AtOffice, kind: Kind, which: Which) -> Response:
    visit, seen = office.visit, office.visit.form.parsed(_Shown).seen
    with _explained(office, "stale_delete"), office.db.writing(durable=True) as conn:
        editing.delete(conn, kind, _id(which) or 0, seen)
    to = _LISTS[kind] if kind == "projects" else _back(kind, visit.form["back"])
    return visit.done(visit.t("deleted", name=seen.get("name") or seen.get("title")), to)


def _id(which: str) -> int | None:
    return None if which == "new" else int(which)


def _back(kind: Sheet, given: str) -> str:
    return within_console(given) if given else _LISTS[kind]


def _typed(form: Form) -> dict[str, str]:
    return {name: form[name] for name in form.fields}


def _show(office: Office, kind: Sheet, id_: int | None, back: str) -> Response:
    """After a refusal, the form stands on the record as it now is, and says where that differs."""
    visit, clashes = office.visit, list[str]()
    try:
        with office.db.reading() as conn:
            shown = current = editing.texts(conn, kind, id_)
    except NotFound:
        raise (NotFound(visit.t("gone")) if visit.refusal else HTTPException(404)) from None
    if visit.refusal:
        shown, clashes = editing.rebased(_typed(visit.refusal.form), visit.refusal.form.parsed(_Shown).seen, current)
    elif not id_ and "project" in current:
        shown = current | {"project": visit.request.query_params.get("project", "")}
    choices = {
        field: [(value, office.label(kind, field, value)) for value in dict.fromkeys(words.meanings.values())]
        for (of, field), words in VALUES.items()
        if of == kind
    }
    for field in current.keys() & store.REFERENCES.keys():
        names = [record.name for record in getattr(office.world, store.REFERENCES[field])]
        choices[field] = [(name, name or "–") for name in dict.fromkeys(["", *names, shown[field]])]
    about = {"kind": kind, "id": id_, "back": _back(kind, back), "choices": choices}
    return office.render("record.html", **about, shown=shown, current=current, clashes=clashes)


def _save(office: Office, kind: Sheet, id_: int | None) -> Response:
    visit, form = office.visit, office.visit.form
    with _explained(office, "stale"), office.db.writing(durable=True) as conn:
        saved = editing.save(conn, kind, id_, _typed(form), form.parsed(_Shown).seen)
    to = f"/ui/projects/{saved}" if kind == "projects" and not id_ else f"{_back(kind, form['back'])}#{kind}-{saved}"
    return visit.done(visit.t("saved", name=form["name"] or form["title"] or visit.t("kind_charter")), to)


@contextmanager
def _explained(office: Office, stale: str) -> Iterator[None]:
    t = office.visit.t
    try:
        yield
    except editing.Stale as error:
        raise InputError(t(stale, fields=t.listing([t(field) for field in error.fields]))) from None
    except editing.Faults as error:
        lines = (t("fault", field=t(field), fault=office.visit.cause(fault)) for field, fault in error.by_field.items())
        raise InputError("\n".join(lines)) from None
    except NotFound:
        raise InputError(t("gone")) from None
