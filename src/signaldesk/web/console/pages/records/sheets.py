"""Import, with a preview, and export."""

from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel

from signaldesk.core.errors import InputError
from signaldesk.office.sheets import transfer
from signaldesk.office.sheets.tables import KINDS
from signaldesk.office.sheets.vocabulary import VALUES, Sheet
from signaldesk.web.console.held import Held
from signaldesk.web.console.office import AtOffice, Office
from signaldesk.web.console.visit import PageNumber, paging
from signaldesk.web.world_routes import download

routes = APIRouter(prefix="/ui/team")
_LISTED = 1000


class _Asked(BaseModel):
    kind: Sheet | None = None


@dataclass(frozen=True)
class _Upload:
    files: transfer.Files
    kind: Sheet | None
    preview: transfer.Preview


# The latest, between their preview and their import. A browser cannot be made to send a file again.
_uploads = Held[_Upload]()


@routes.get("/import")
def show(office: AtOffice, upload: str = "", page: PageNumber = 1) -> Response:
    if held := _uploads.get(upload):
        about = {"names": [name for name, _ in held.files], "preview": held.preview, "upload": upload}
        shown = held.preview.changes[paging(page).span]
        return office.render("preview.html", **about, shown=shown, page=page, labelled=VALUES)
    return office.render("import.html", kinds=KINDS)


@routes.post("/import")
def preview(office: AtOffice) -> Response:
    form = office.visit.form
    if not (files := form.files("files")):
        raise InputError(office.visit.t("choose_a_file"))
    return office.visit.done(to=_hold(office, files, form.parsed(_Asked).kind))


@routes.post("/import/confirm")
def confirm(office: AtOffice) -> Response:
    visit = office.visit
    if (held := _uploads.get(visit.form["upload"])) is None:
        raise InputError(visit.t("upload_again"))
    done = transfer.import_previewed(office.db, held.files, held.kind, held.preview.revision)
    _uploads.drop(visit.form["upload"])
    if done is None:
        return visit.done(visit.t("previewed_again"), _hold(office, held.files, held.kind), tone="warn")
    return _imported(office, done, "/ui/team" if "members" in done.counts else "/ui/projects")


@routes.post("/import/sample")
def sample(office: AtOffice) -> Response:
    return _imported(office, transfer.import_sample(office.db), "")


@routes.get("/export")
def export(office: AtOffice, format: Literal["xlsx", "csv"] = "xlsx", kind: Sheet | None = None) -> Response:
    return download(office.db, format, kind, office.visit.language)


def _hold(office: Office, files: transfer.Files, kind: Sheet | None) -> str:
    """The address of its preview."""
    found = transfer.preview(office.db, files, kind)
    del found.changes[_LISTED:]
    return f"/ui/team/import?upload={_uploads.add(_Upload(files, kind, found))}"


def _imported(office: Office, done: transfer.Imported, to: str) -> Response:
    added, changed = (sum(getattr(count, name) for count in done.counts.values()) for name in ("added", "changed"))
    return office.visit.done(office.visit.t("imported", added=added, changed=changed), to)
