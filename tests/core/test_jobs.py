import asyncio
import threading

import pytest
import sqlalchemy as sa

from signaldesk.app import App
from signaldesk.core import executors, jobs, lanes
from signaldesk.core.db import DatabaseAway
from signaldesk.core.jobs import Kind, Placement
from signaldesk.worker.executor import Executor
from signaldesk.worker.loop import work
from tests.support.desk import eventually
from tests.support.samples import rss

pytestmark = pytest.mark.usefixtures("each_database")


@pytest.fixture
def db(desk):
    return desk.app.db


def running_job(db, pool=None, lease=60):
    with db.writing() as conn:
        executors.renew(conn, "first", pool, lease)
        jobs.create(conn, "job", Kind.DIGEST_RUN, {}, Placement(pool, "first"))
    return jobs.owned_attempt(db, "job", "first")


def state(db):
    with db.reading() as conn:
        return tuple(conn.execute(sa.select(jobs.jobs.c.state, jobs.jobs.c.attempt)).one())


def test_every_kind_of_job_is_bound(desk):
    assert set(desk.app.bindings) == set(Kind)


def test_a_superseded_attempt_can_neither_commit_nor_end_the_job(db):
    old = running_job(db)
    with db.writing() as conn:
        jobs.cancel(conn, "job")
        jobs.resume(conn, "job", Placement(executor_id="second"))
    with pytest.raises(jobs.Superseded):
        asyncio.run(old.commit(lambda conn: None))
    with db.writing() as conn:
        old.end(conn, None)
    assert state(db) == ("running", 2)


def test_only_one_claim_wins(db):
    with db.writing() as conn:
        jobs.create(conn, "job", Kind.DIGEST_RUN, {}, Placement("pool"))
        assert jobs.next_queued(conn, "another pool") is None
        jobs.claim(conn, "job", "first")
        jobs.claim(conn, "job", "second")
    assert jobs.owned_attempt(db, "job", "first")
    assert jobs.owned_attempt(db, "job", "second") is None


def test_a_job_on_another_node_lives_as_long_as_its_lease(db, desk):
    running_job(db)
    executors.reap(db, desk.home)
    assert state(db) == ("running", 1)
    with db.writing() as conn:
        executors.renew(conn, "first", None, -1)
    executors.reap(db, desk.home)
    assert state(db) == ("failed", 1)


@pytest.mark.parametrize(("pool", "expected"), [("pool", ("queued", 2)), (None, ("failed", 1))])
def test_a_live_worker_takes_over_a_workers_job_but_not_a_commands(db, desk, pool, expected):
    running_job(db, pool, lease=-1)
    with db.writing() as conn:
        executors.renew(conn, "second", executors.ANY_POOL, 60)
    executors.reap(db, desk.home)
    assert state(db) == expected


@pytest.mark.parametrize("renews_first", [True, False])
def test_whoever_was_cut_off_too_gives_the_others_time_to_return(db, desk, monkeypatch, renews_first):
    with Executor(desk.app) as ours:
        running_job(db)
        with db.writing() as conn:
            conn.execute(executors.executors.update().values(expires_at=0))
        if renews_first:
            ours.offer(None)
        executors.reap(db, desk.home)
        assert state(db) == ("running", 1)
        monkeypatch.setattr(executors, "_RECONNECT_SECONDS", 0)
        executors.reap(db, desk.home)
        assert state(db) == ("failed", 1)


def test_reaping_does_not_wait_for_a_second_frozen_process(db, desk):
    if db.is_sqlite:
        pytest.skip("SQLite cannot end another's transaction")
    attempt = running_job(db, lease=-1)
    with db.writing() as frozen:
        attempt.is_current(frozen, hold=True)
        executors.reap(db, desk.home)
        assert state(db) == ("running", 1)
    executors.reap(db, desk.home)
    assert state(db) == ("failed", 1)


def test_a_claim_that_succeeded_unseen_is_run(db, desk, monkeypatch):
    def claim(conn, *arguments, claim=jobs.claim):
        claim(conn, *arguments)
        sa.event.listen(conn, "commit", lose_the_answer)

    def lose_the_answer(conn):
        conn.connection.driver_connection.commit()
        raise DatabaseAway("gone")

    monkeypatch.setattr(jobs, "claim", claim)
    monkeypatch.setattr("signaldesk.worker.loop.run_until_stopped", asyncio.run)
    desk.write(feed := desk.home.root / "feed.xml", rss("One"))
    desk.creator(feeds=[str(feed)])(Placement("pool"))
    until = threading.Event()
    (worker := threading.Thread(target=lambda: work(desk.app, self_started=False, until=until))).start()
    try:
        eventually(lambda: state(db) == ("done", 1))
    finally:
        until.set()
        worker.join()


def test_a_lane_that_could_not_be_released_is_released_later(db, desk, monkeypatch):
    def fail_once(lane, conn):
        monkeypatch.setattr(lanes.Lane, "_release", release)
        raise DatabaseAway("gone")

    async def main(one, other):
        with pytest.raises(DatabaseAway):
            async with lanes.hold(db, desk.home, "lane", one.id):
                pass
        lane = None
        while not lane:
            async with lanes.hold(db, desk.home, "lane", other.id) as lane:
                pass

    release = lanes.Lane._release
    monkeypatch.setattr(lanes.Lane, "_release", fail_once)
    with Executor(desk.app) as one, Executor(desk.app) as other:
        asyncio.run(asyncio.wait_for(main(one, other), 20))


def test_a_job_that_keeps_killing_workers_is_given_up(db, desk):
    running_job(db, "pool", lease=-1)
    for _ in range(4):
        with db.writing() as conn:
            executors.renew(conn, "bystander", executors.ANY_POOL, 60)
            jobs.claim(conn, "job", "victim")
        executors.reap(db, desk.home)
    assert state(db) == ("failed", 4)


def test_a_job_that_no_worker_comes_for_fails(db, desk):
    with db.writing() as conn:
        jobs.create(conn, "job", Kind.DIGEST_RUN, {}, Placement("pool"))
    executors.reap(db, desk.home)
    assert state(db) == ("queued", 1)
    with db.writing() as conn:
        conn.execute(jobs.jobs.update().values(updated_at=0))
    executors.reap(db, desk.home)
    assert state(db) == ("failed", 1)


def test_a_process_whose_executor_has_left_keeps_its_connections(db, desk):
    with App() as other:
        with other.db.writing() as conn:
            executors.renew(conn, gone := executors.new_id(other.db), None, 60)
        executors.lock_path(desk.home, gone).touch()
        with other.db.reading() as conn:
            assert conn.scalar(sa.select(1))
            executors.reap(db, desk.home)
            assert conn.scalar(sa.select(2)) == 2
