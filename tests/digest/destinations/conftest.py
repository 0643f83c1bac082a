import asyncio

import pytest

from signaldesk.digest.destinations import configured
from signaldesk.outbox import store
from signaldesk.setup.publishing_checks import CHECKS
from signaldesk.worker.executor import Executor


class Press:
    """Drives the one destination that a test has configured."""

    def __init__(self, app):
        self.app = app

    def publish(self, edition, *earlier):
        def send(conn, place):
            shown = [it.public() if place.form == "public" else it for it in (edition, *earlier)]
            return place.send(conn, shown[0], shown[1:])

        return self._deliver(send)

    def announce(self, key, text):
        return self._deliver(lambda conn, place: place.announce(conn, key, text))

    def retry(self, send):
        return self._deliver(lambda conn, place: store.retry(conn, send.id) or [send.id])

    def check(self, name):
        return asyncio.run(CHECKS[name](self.app))

    def _deliver(self, enqueue):
        with self.app.db.writing() as conn:
            ids = enqueue(conn, configured.destinations(self.app.home, self.app.settings())[0])
        with Executor(self.app) as executor:
            asyncio.run(self.app.sender(executor.id).deliver(ids))
        with self.app.db.reading() as conn:
            return next(iter(store.by_id(conn, ids).values()), None)


@pytest.fixture
def press(desk, short_waits, monkeypatch):
    monkeypatch.setattr("signaldesk.digest.destinations.email.EmailChannel.interval", 0)
    return Press(desk.app)
