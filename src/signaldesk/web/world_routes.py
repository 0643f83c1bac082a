"""The world's records, one at a time or as spreadsheets."""

import asyncio
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from signaldesk.app import App
from signaldesk.core.db import Database
from signaldesk.core.paging import Page
from signaldesk.core.settings import Language
from signaldesk.office.sheets import transfer
from signaldesk.office.world import store
from signaldesk.office.world.models import RECORDS, Charter, Kind
from signaldesk.web.common import Paged, RowId

_MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


def router(app: App) -> APIRouter:
    routes = APIRouter(prefix="/office")
    for kind in RECORDS:
        _add_records(routes, app, kind)

    @routes.get("/charter")
    def get_charter() -> Charter:
        with app.db.reading() as conn:
            return store.charter(conn)

    @routes.put("/charter")
    def put_charter(charter: Charter) -> Charter:
        with app.db.writing(durable=True) as conn:
            store.set_charter(conn, charter)
        return charter

    @routes.post("/import")
    async def import_sheet(
        request: Request, kind: transfer.Sheet | None = None, dry_run: bool = False
    ) -> transfer.Imported:
        """The body is the CSV or xlsx file itself."""
        return await asyncio.to_thread(
            transfer.import_files, app.db, [("", await request.body())], kind, dry_run=dry_run
        )

    @routes.get("/export")
    def export_sheet(format: Literal["xlsx", "csv"] = "xlsx", kind: transfer.Sheet | None = None) -> Response:
        return download(app.db, format, kind, app.settings().signaldesk_language)

    return routes


def download(db: Database, format: Literal["xlsx", "csv"], kind: transfer.Sheet | None, language: Language) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{kind or "world"}.{format}"'}
    return Response(transfer.export(db, format, kind, language), media_type=_MEDIA_TYPES[format], headers=headers)


def _add_records(routes: APIRouter, app: App, kind: Kind) -> None:
    model: Any = RECORDS[kind]
    one = kind[:-1]

    @routes.get(f"/{kind}", name=f"list_{kind}", response_model=Page[model])
    def list_records(paging: Paged) -> object:
        with app.db.reading() as conn:
            rows, total = store.page(conn, kind, paging)
        return {"items": rows, "total": total}

    @routes.post(f"/{kind}", name=f"add_{one}", response_model=model, status_code=201)
    def add_record(record: model) -> object:
        with app.db.writing(durable=True) as conn:
            return store.get(conn, kind, store.Editor(conn).save(kind, dict(record)))

    @routes.get(f"/{kind}/{{record_id}}", name=f"get_{one}", response_model=model)
    def get_record(record_id: RowId) -> object:
        with app.db.reading() as conn:
            return store.get(conn, kind, record_id)

    @routes.patch(f"/{kind}/{{record_id}}", name=f"change_{one}", response_model=model)
    def change_record(record_id: RowId, changes: dict[str, Any]) -> object:
        """Only the fields that are given change."""
        with app.db.writing(durable=True) as conn:
            return store.get(conn, kind, store.Editor(conn).save(kind, changes, record_id))

    @routes.delete(f"/{kind}/{{record_id}}", name=f"delete_{one}", status_code=204)
    def delete_record(record_id: RowId) -> None:
        with app.db.writing(durable=True) as conn:
            store.Editor(conn).delete(kind, record_id)
