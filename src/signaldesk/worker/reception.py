"""A process's way into the office. It takes a lease, and loads the kernel, at its first message."""

import asyncio
import logging
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Self

from signaldesk.app import App
from signaldesk.core.errors import explain

if TYPE_CHECKING:
    from signaldesk.chat.dispatcher import Dispatcher
    from signaldesk.chat.feishu.link import Link
    from signaldesk.chat.models import Answer, Message
    from signaldesk.outbox.sender import Sender

log = logging.getLogger(__name__)
_UPKEEP_SECONDS = 1
_MAY_SEND = ("followup.confirm", "followup.continue", "signal_source.onboard")
_MAY_START_A_JOB = ("followup.confirm", "followup.continue", "digest.pick")


class Reception:
    """With `short_lived`, as an MCP server on stdio is, what a message queues to be sent is left to a worker."""

    def __init__(self, app: App, *, short_lived: bool = False) -> None:
        self._app, self._short_lived = app, short_lived
        self._stack, self._opening = AsyncExitStack(), asyncio.Lock()
        self._parts: tuple[Dispatcher, Sender] | None = None
        self._sending: set[asyncio.Task[None]] = set()
        self._is_kept_up = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, error: object, *_: object) -> None:
        try:
            for task in self._sending if error or self._is_kept_up else ():
                task.cancel()
            await asyncio.gather(*self._sending, return_exceptions=True)
        finally:
            await self._stack.aclose()

    async def open(self) -> "tuple[Dispatcher, Sender]":
        async with self._opening:
            if self._parts is None:
                from signaldesk.chat.dispatcher import Dispatcher
                from signaldesk.worker.executor import Executor

                app = self._app
                executor = await asyncio.to_thread(self._stack.enter_context, Executor(app))
                dispatcher = await self._stack.enter_async_context(
                    Dispatcher(app.db, app.home, executor.id, app.kernel)
                )
                self._parts = dispatcher, app.sender(executor.id)
        return self._parts

    async def link(self) -> "Link":
        """The Feishu bot, not yet connected."""
        from signaldesk.chat.feishu.link import Link

        app, (dispatcher, sender) = self._app, await self.open()
        dispatcher.carriers["feishu"] = link = Link(app.db, dispatcher, app.feishu, app.settings, sender.wake)
        return link

    async def ask(self, message: "Message", wait_seconds: float) -> "Answer":
        dispatcher, sender = await self.open()
        if not self._is_kept_up:
            await self._app.kernel.tidy()
        answer = await dispatcher.submit(message, wait_seconds)
        if answer.intent in _MAY_SEND:
            await self._send(sender)
        if answer.intent in _MAY_START_A_JOB:
            from signaldesk.worker.dispatch import ensure_worker

            await asyncio.to_thread(ensure_worker, self._app)
        return answer

    async def keep_up(self) -> None:
        """Until cancelled: messages that others left, proposals that expire, and the outbox."""
        dispatcher, sender = await self.open()
        self._is_kept_up = True
        async with asyncio.TaskGroup() as group:
            group.create_task(sender.keep_draining())
            while True:
                try:
                    await dispatcher.wake_all()
                    await self._app.kernel.tidy()
                except Exception as error:
                    log.warning("%s", explain(error))
                await asyncio.sleep(_UPKEEP_SECONDS)

    async def _send(self, sender: "Sender") -> None:
        from signaldesk.office.dispatches import CHANNEL
        from signaldesk.outbox.store import unfinished
        from signaldesk.worker.dispatch import ensure_worker

        if not (ids := {row.id for row in await self._app.db.read(unfinished) if row.channel == CHANNEL}):
            return
        if self._short_lived:
            await asyncio.to_thread(ensure_worker, self._app, for_sends=True)
        else:
            self._sending.add(task := asyncio.create_task(sender.deliver(ids)))
            task.add_done_callback(self._sending.discard)
