"""The bot's login and its connection."""

import asyncio

from fastapi import APIRouter, Response
from pydantic import ValidationError

from signaldesk.chat.feishu import operating
from signaldesk.chat.feishu.config import Login
from signaldesk.core.errors import InputError
from signaldesk.web.console.drawing import Words
from signaldesk.web.console.forms import Form
from signaldesk.web.console.pages.operations import render_tab
from signaldesk.web.console.visit import Visiting

routes = APIRouter(prefix="/ui/operations")
_SITES = {"feishu": "https://open.feishu.cn", "lark": "https://open.larksuite.com"}


@routes.get("")
async def show(visit: Visiting) -> Response:
    config = await visit.link.config()

    def render() -> Response:
        url = config.base_url or visit.settings.feishu_base_url
        site = next((name for name, own in _SITES.items() if own == url), "other")
        return render_tab(visit, "feishu", config=config, site=site, sites=_SITES)

    return await asyncio.to_thread(render)


@routes.post("/feishu/save")
async def save(visit: Visiting) -> Response:
    app = visit.app
    await operating.save(app.db, app.home, app.settings, visit.link, login_of(visit.form, visit.t))
    return visit.done(visit.t("saved"))


@routes.post("/feishu/test")
async def test(visit: Visiting) -> Response:
    tested, t = await visit.link.test(), visit.t
    if tested.ok:
        return visit.done(t("test_passed", name=tested.bot_name or "–"))
    failed = t("test_failed_later" if tested.token_ok else "test_failed")
    cause = visit.cause(tested.error) if tested.error_code else t(f"link_{tested.long_connection.state}")
    return visit.done(f"{failed} {cause}", tone="bad")


@routes.post("/feishu/restart")
async def restart(visit: Visiting) -> Response:
    await operating.restart(visit.link)
    return visit.done(visit.t("restarted"))


@routes.post("/feishu/forget")
async def forget(visit: Visiting) -> Response:
    await operating.forget(visit.app.db, visit.link)
    return visit.done(visit.t("forgotten_for_settings" if (await visit.link.config()).source else "forgotten"))


def login_of(form: Form, t: Words) -> Login:
    given = {"app_id": form["app_id"], "app_secret": form["app_secret"]}
    try:
        return Login.model_validate(given | {"base_url": _SITES.get(form["site"], form["base_url"])})
    except ValidationError as error:
        raise InputError(" ".join(t(f"bad_{fault['loc'][0]}") for fault in error.errors())) from None
