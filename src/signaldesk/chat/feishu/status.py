"""What the operator is told about the bot."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from signaldesk.chat.feishu.config import Source
from signaldesk.clients.feishu.api import Feishu
from signaldesk.clients.feishu.faults import PASSING, FeishuError, Trouble

ErrorCode = Literal[
    "auth_failed", "network_error", "too_many_connections", "quota_exceeded", "bad_config", "internal_error"
]
_CODES: dict[Trouble, ErrorCode] = {Trouble.CROWDED: "too_many_connections", Trouble.QUOTA: "quota_exceeded"}
_ENABLED = 2


class Status(BaseModel):
    state: Literal["connected", "connecting", "retrying", "stopped", "unconfigured"] = "stopped"
    error_code: ErrorCode | None = None
    error: str | None = None
    attempt: Annotated[int, Field(description="Failures since the last pong.")] = 0
    next_retry_at: datetime | None = None
    connected_at: datetime | None = None
    last_pong_at: datetime | None = None
    last_event_at: datetime | None = None
    chats_behind: Annotated[int, Field(description="Chats whose missed messages are not fetched yet.")] = 0
    backfill_error: str | None = None
    send_error: Annotated[str | None, Field(description="Of the newest send that has not arrived.")] = None


class Config(BaseModel):
    configured: bool
    source: Source | None
    app_id: str | None
    base_url: str | None
    mode: Literal["long_connection"] = "long_connection"
    long_connection: Status


class Tested(BaseModel):
    ok: bool = False
    token_ok: bool = False
    bot_name: str | None = None
    error_code: ErrorCode | None = None
    error: str | None = None
    long_connection: Status = Status()


def code_of(error: Exception) -> ErrorCode:
    if not isinstance(error, FeishuError):
        return "internal_error"
    return "network_error" if error.trouble in PASSING else _CODES.get(error.trouble, "auth_failed")


async def try_login(feishu: Feishu) -> Tested:
    """A fresh token, and the bot's own record."""
    tested = Tested()
    try:
        await feishu.sign_in()
        tested.token_ok = True
        feishu.resume()
        bot = await feishu.bot()
        if bot.get("activate_status") != _ENABLED:
            raise FeishuError(Trouble.SETUP, "The app's bot is not enabled.")
        tested.ok, tested.bot_name = True, bot.get("app_name")
    except FeishuError as error:
        tested.error_code, tested.error = code_of(error), str(error)
    return tested
