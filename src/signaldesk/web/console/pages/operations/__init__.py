"""Operations: the Feishu bot, the outbox, messages with their traces, and model usage."""

from typing import Any

from fastapi import Response

from signaldesk.outbox.listings import count_stuck
from signaldesk.web.console.visit import Visit


def render_tab(visit: Visit, tab: str, template: str = "", /, **values: Any) -> Response:
    with visit.app.db.reading() as conn:
        stuck = count_stuck(conn)
    return visit.render(template or f"{tab}.html", tab=tab, stuck=stuck, **values)
