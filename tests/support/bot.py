"""The Feishu bot as `serve` runs it, on a thread of this process."""

import asyncio
import threading

from signaldesk.office.sheets import transfer
from signaldesk.worker.reception import Reception
from tests.support.desk import eventually
from tests.support.office_desk import Office


class Bot(Office):
    def __init__(self, desk, feishu):
        super().__init__(desk)
        self.feishu = feishu

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self, state="connected"):
        async def main():
            async with Reception(self.app) as self.reception, asyncio.TaskGroup() as group:
                self._loop, self._stopping, self.link = (
                    asyncio.get_running_loop(),
                    asyncio.Event(),
                    await self.reception.link(),
                )
                tasks = [group.create_task(work) for work in (self.reception.keep_up(), self.link.keep_up())]
                started.set()
                await self._stopping.wait()
                for task in tasks:
                    task.cancel()

        started, self._thread = threading.Event(), threading.Thread(target=lambda: asyncio.run(main()), daemon=True)
        self._thread.start()
        assert started.wait(60)
        eventually(lambda: self.status.state == state)

    def stop(self):
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join(30)
            eventually(lambda: not self.feishu.sockets.lines)

    def run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(60)

    @property
    def status(self):
        return self.run(self.link.status())

    def settle(self):
        """Until there is nothing left to answer, tell or send."""
        eventually(lambda: not self.rows("ingest_events", waiting=True))
        self.run(self.app.kernel.tidy())
        eventually(lambda: all(row.status in ("sent", "failed", "unknown") for row in self.rows("outbox")))

    def ask(self, text, *place, **options):
        """The one reply."""
        said = self.feishu.say(text, *place, **options)
        self.settle()
        (reply,) = self.feishu.replies(said)
        return reply

    def heard(self, said):
        self.settle()
        return self.one("ingest_events", event_key=said.id).message

    def with_team(self, **open_ids):
        """The sample team, some of them bound."""
        transfer.import_files(self.db, transfer.sample())
        for name, open_id in open_ids.items():
            self.save("members", self.one("members", name=name).id, chat_ids=[open_id])
        self.settle()
