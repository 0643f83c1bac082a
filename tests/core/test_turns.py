import threading
import time

import pytest

from signaldesk.core import turns
from signaldesk.core.db import Database
from signaldesk.core.errors import ServiceError
from tests.support.desk import eventually


@pytest.fixture
def other(desk):
    """As another process would open it."""
    assert desk.app.db
    yield (db := Database(desk.home))
    db.close()


def test_an_urgent_writer_goes_before_one_that_has_waited_longer(desk, other, monkeypatch):
    def write(urgent):
        with other.writing(urgent=urgent):
            order.append(urgent)

    monkeypatch.setattr(turns, "_CLAIM_SECONDS", 30)
    order, writers = [], [threading.Thread(target=write, args=[urgent]) for urgent in (False, True)]
    with desk.app.db.writing():
        writers[0].start()
        time.sleep(0.05)
        writers[1].start()
        eventually(lambda: any((desk.home.locks / "turns").read_bytes()))
        time.sleep(0.05)
    for writer in writers:
        writer.join()
    assert order == [True, False]


def test_a_lock_that_is_never_let_go_is_a_clear_error(desk, other, monkeypatch):
    monkeypatch.setattr(turns, "BUSY_SECONDS", 0.05)
    with desk.app.db.writing(), pytest.raises(ServiceError, match="database is locked"), other.writing():
        pass
