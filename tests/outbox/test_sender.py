import asyncio
import time
from contextlib import suppress

import pytest

from signaldesk.core.db import DatabaseAway
from signaldesk.core.errors import InputError
from signaldesk.outbox import store
from signaldesk.outbox.channels import Failed, Retry, Sent, Unknown
from signaldesk.outbox.sender import Sender, backoff
from signaldesk.worker.executor import Executor

pytestmark = pytest.mark.usefixtures("each_database")


class Post:
    """A channel whose outcomes are scripted by key, and the outbox around it."""

    interval = 0
    repeatable = False

    def __init__(self, app):
        self.app, self.script, self.tried, self.times = app, {}, [], []

    async def send(self, message):
        self.tried.append(message.key)
        self.times.append(time.time())
        outcome = next(self.script.get(message.key, iter(())), Sent())
        return await outcome(message) if callable(outcome) else outcome

    def enqueue(self, key, *outcomes, to="a"):
        self.script[key] = iter(outcomes)
        with self.app.db.writing() as conn:
            return store.enqueue(conn, "post", to, key, key, {})

    def sender(self, executor):
        return Sender(self.app.db, self.app.home, executor.id, lambda: {"post": self})

    def deliver(self, *ids):
        with Executor(self.app) as executor:
            asyncio.run(self.sender(executor).deliver(ids))
        return self.states()

    def drain(self, until, senders=1):
        async def main(executors):
            tasks = [asyncio.create_task(self.sender(executor).keep_draining()) for executor in executors]
            async with asyncio.timeout(20):
                while not until():  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
            for task in tasks:
                task.cancel()
                with suppress(asyncio.CancelledError):
                    await task

        with Executor(self.app) as one, Executor(self.app) as other:
            asyncio.run(main([one, other][:senders]))

    def sends(self):
        with self.app.db.reading() as conn:
            return store.latest(conn, 100, unsent=False).items[::-1]

    def states(self):
        return [send.status for send in self.sends()]


@pytest.fixture
def post(desk, short_waits):
    return Post(desk.app)


def test_a_key_is_sent_once(post):
    first = post.enqueue("x")
    assert post.deliver(first) == post.deliver(post.enqueue("x")) == ["sent"] and post.tried == ["x"]
    with pytest.raises(InputError), post.app.db.writing() as conn:
        store.retry(conn, first)


def test_an_outcome_outlasts_an_outage(post):
    faults = [DatabaseAway("gone")]

    def record(conn, send_id):
        if faults:
            raise faults.pop()

    assert post.deliver(post.enqueue("x", Sent(record=record))) == ["sent"]
    assert (post.tried, faults) == (["x"], [])


def test_later_sends_wait_for_a_retry_but_not_for_an_end(post):
    scripts = {"w": [Retry("busy"), Retry("busy")], "x": [Failed("refused")], "y": [Unknown("lost")], "z": []}
    assert post.deliver(*(post.enqueue(key, *s) for key, s in scripts.items())) == ["sent", "failed", "unknown", "sent"]
    assert "".join(post.tried) == "wwwxyz"
    assert [(s.attempts, s.last_error) for s in post.sends()] == [(3, None), (1, "refused"), (1, "lost"), (1, None)]


def test_a_long_wait_holds_up_its_own_destination_only(post):
    ids = post.enqueue("x", Retry("quota", after=3600)), post.enqueue("y"), post.enqueue("z", to="b")
    assert post.deliver(*ids) == ["retrying", "pending", "sent"]
    with post.app.db.writing() as conn:
        store.retry(conn, ids[0])
    assert post.deliver(*ids) == ["sent"] * 3


def test_waits_double_up_to_a_ceiling_and_tries_run_out(post):
    assert post.deliver(post.enqueue("x", *[Retry("busy")] * 99)) == ["failed"] and len(post.tried) == 20
    assert [backoff(attempts) for attempts in (1, 2, 3, 4, 19)] == [1, 2, 4, 8, 900]


def test_the_pace_holds_from_one_process_to_the_next(post):
    post.interval = 0.3
    for key in "xy":
        post.deliver(post.enqueue(key))
    assert post.times[1] - post.times[0] > 0.29


def test_a_slow_destination_holds_up_no_other_and_two_senders_keep_the_order(post):
    post.enqueue("slow", lambda message: asyncio.sleep(60), to="b")
    keys = [str(number) for number in range(10)]
    for key in keys:
        post.enqueue(key)
    post.drain(lambda: post.states() == ["sending"] + ["sent"] * 10 and "slow" in post.tried, senders=2)
    assert [key for key in post.tried if key != "slow"] == keys and len(post.tried) == 11


@pytest.mark.parametrize(("repeatable", "state"), [(True, "sent"), (False, "unknown")])
def test_a_send_that_was_cut_short_is_repeated_only_if_that_is_safe(post, repeatable, state):
    saved = []

    async def hang(message):
        await message.save({"step": 1})
        saved.append(True)
        await asyncio.sleep(60)

    async def go_on(message):
        return Sent(message.checkpoint)

    post.repeatable = repeatable
    ids = post.enqueue("x", hang, go_on), post.enqueue("y")
    post.drain(lambda: saved)
    assert post.deliver(*ids) == [state, "sent"]
    assert post.sends()[0].receipt == ({"step": 1} if repeatable else None)


def test_a_channels_bug_does_not_stop_the_outbox_or_show_its_text(post):
    def bug(message):
        raise ValueError("https://hook.invalid/secret")

    assert post.deliver(post.enqueue("x", bug), post.enqueue("y")) == ["unknown", "sent"]
    assert "secret" not in post.sends()[0].last_error
