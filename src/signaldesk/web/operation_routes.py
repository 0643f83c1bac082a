"""Health, metrics, the outbox and search."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from signaldesk.app import App
from signaldesk.knowledge.models import MAX_HITS, Hits, Kind
from signaldesk.knowledge.search import search
from signaldesk.outbox import store as outbox
from signaldesk.outbox.models import Sends
from signaldesk.web.common import RowId


def router(app: App) -> APIRouter:
    routes = APIRouter()

    @routes.get("/healthz")
    async def check_health() -> dict[str, str]:
        """The one route that needs no token. It fails if the database does."""
        await app.db.read(lambda conn: None)
        return {"status": "ok"}

    @routes.get("/metrics", response_class=Response)
    def get_metrics() -> Response:
        from signaldesk import metrics

        return Response(metrics.render(app.db), media_type=metrics.MEDIA_TYPE)

    @routes.get("/outbox")
    def list_sends(limit: Annotated[int, Query(ge=1, le=1000)] = 100, unsent: bool = False) -> Sends:
        with app.db.reading() as conn:
            return outbox.latest(conn, limit, unsent=unsent)

    @routes.post("/outbox/{send_id}/retry")
    def retry_send(send_id: RowId) -> Sends:
        with app.db.writing() as conn:
            outbox.retry(conn, send_id)
            return Sends(items=list(outbox.by_id(conn, [send_id]).values()))

    @routes.get("/knowledge/search")
    def search_knowledge(
        q: str, limit: Annotated[int, Query(ge=1, le=MAX_HITS)] = 10, kind: Kind | None = None
    ) -> Hits:
        """As the operator, so every chat's history too."""
        with app.db.reading() as conn:
            return search(conn, q, limit, kind, chats=True)

    return routes
