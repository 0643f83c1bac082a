import asyncio

import pytest
import sqlalchemy as sa

from signaldesk.app import App
from signaldesk.core import executors, jobs
from signaldesk.core.jobs import Kind, Placement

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
