"""The app's login: as it was saved through the API, or else from the settings."""

from typing import Annotated, Literal

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection

from signaldesk.core.db import Json, metadata, now, upsert
from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.core.sealing import seal, unseal
from signaldesk.core.settings import ApiKey, FeishuApp, Settings, WebAddress

integrations = sa.Table(
    "integrations",
    metadata,
    sa.Column("type", sa.Text, primary_key=True),
    sa.Column("config", Json, nullable=False),
    sa.Column("sealed_secret", sa.Text, nullable=False),
    sa.Column("updated_at", sa.Double, nullable=False),
)
_SAVED = sa.select(integrations).filter_by(type="feishu")
NO_BOT = "FEISHU_DIGEST_CHAT_ID is set, but there is no bot to send with. Set FEISHU_APP_ID and FEISHU_APP_SECRET."
Source = Literal["saved", "settings"]


class Login(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True)

    app_id: Annotated[str, Field(pattern=r"^[\w-]{1,100}$")]
    app_secret: ApiKey
    base_url: Annotated[
        WebAddress | None, Field(description="https://open.larksuite.com for Lark. Default: FEISHU_BASE_URL.")
    ] = None


def save(conn: Connection, home: Home, settings: Settings, login: Login) -> None:
    row = {
        "config": {"app_id": login.app_id, "base_url": login.base_url},
        "sealed_secret": seal(home, settings, login.app_secret.get_secret_value()),
        "updated_at": now(conn),
    }
    conn.execute(
        upsert(conn, integrations).values(type="feishu", **row).on_conflict_do_update(index_elements=["type"], set_=row)
    )


def forget(conn: Connection) -> None:
    conn.execute(integrations.delete().filter_by(type="feishu"))


def source(conn: Connection, settings: Settings) -> Source | None:
    return "saved" if conn.execute(_SAVED).first() else "settings" if settings.feishu_app_id else None


def load(conn: Connection, home: Home, settings: Settings) -> FeishuApp | None:
    if saved := conn.execute(_SAVED).first():
        url = saved.config["base_url"] or settings.feishu_base_url
        return _app(url, saved.config["app_id"], unseal(home, settings, saved.sealed_secret))
    if settings.feishu_app_id and settings.feishu_app_secret:
        return _app(settings.feishu_base_url, settings.feishu_app_id, settings.feishu_app_secret.get_secret_value())
    if settings.feishu_app_id or settings.feishu_app_secret:
        raise InputError("Feishu is only partly configured: set FEISHU_APP_ID and FEISHU_APP_SECRET.")
    return None


def _app(url: str, app_id: str, secret: str) -> FeishuApp:
    return FeishuApp(url.removesuffix("/open-apis"), app_id, secret)
