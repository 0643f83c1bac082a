"""A loopback HTTP server on its own thread, for the fakes to stand on."""

import asyncio
import threading

from aiohttp import web


class Gate:
    """Holds requests until it is opened, and tells a test when one has arrived."""

    def __init__(self):
        self.reached = threading.Event()
        self._open = threading.Event()

    def open(self):
        self._open.set()

    async def wait(self):
        self.reached.set()
        while not self._open.is_set():  # noqa: ASYNC110 - the test opens it from another thread
            await asyncio.sleep(0.01)


class FakeServer:
    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._runner = self._loop.run_until_complete(self._start())
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        if self._thread.is_alive():
            asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result(10)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    stop = __exit__

    async def _start(self):
        runner = web.ServerRunner(
            web.Server(self.handle, access_log=None, handler_cancellation=True), shutdown_timeout=0.01
        )
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        return runner

    async def handle(self, request):
        raise NotImplementedError
