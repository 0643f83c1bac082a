"""Installed programs with separate homes, on one PostgreSQL."""

import json
import signal
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from signaldesk.notes.choice import Override
from signaldesk.notes.jobs import start as note_start
from signaldesk.worker.dispatch import in_background
from tests.fakes.model import FakeModel
from tests.fakes.server import Gate
from tests.support.cluster import Cluster
from tests.support.desk import eventually
from tests.support.served import Served

pytestmark = [
    pytest.mark.parametrize("each_database", ["postgresql"], indirect=True),
    pytest.mark.usefixtures("each_database"),
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals"),
]
AT_ONCE, ARTICLES = 4, 120


@pytest.fixture
def cluster(desk, freshrss, model):
    desk.configure(LLM_MAX_CONCURRENCY=AT_ONCE, SIGNALDESK_LEASE_SECONDS=4)
    with Cluster(desk) as cluster:
        yield cluster


@pytest.fixture
def gate(model):
    gate = Gate()
    model.script = lambda text, body: gate.wait()
    return gate


def queue(desk):
    return desk.creator(mark_read=True, limit=1000)(in_background(desk.app))


def ended(desk, run_id):
    eventually(lambda: desk.app.runs.status(run_id).status != "running", 60)
    assert (status := desk.app.runs.status(run_id)).status == "success", status.error_summary
    assert status.progress.done == status.progress.total
    return desk.result(run_id)


def paid_twice(model):
    return sum(count - 1 for count in Counter(model.titles).values())


def test_a_run_spreads_over_the_workers_and_is_read_from_every_node(desk, cluster, freshrss, model, gate):
    titles = freshrss.fill(ARTICLES)
    cluster.workers(3)
    run_id = queue(desk)
    eventually(lambda: model.in_flight == 3 * AT_ONCE)
    gate.open()
    assert (ended(desk, run_id).titles, sorted(model.titles), freshrss.unread) == (sorted(titles),) * 2 + ([],)
    for node in (desk, *cluster.nodes, cluster.node()):
        folder = Path(node.app.runs.status(run_id).output_dir)
        assert folder.is_relative_to(node.home.root)
        assert json.loads((folder / "run-state.json").read_bytes())["status"] == "success"
        candidates = json.loads((folder / "candidates/openclaw-delivery-payload.json").read_bytes())["candidates"]
        paths = [Path(candidate["extracted_path"]) for candidate in candidates]
        assert len(paths) == ARTICLES and all(path.is_relative_to(folder) and path.exists() for path in paths)


@pytest.mark.parametrize("whom", ["owner", "helper"])
@pytest.mark.parametrize("how", ["SIGKILL", "SIGSTOP", "SIGTERM"])
def test_the_others_finish_what_a_lost_worker_held(desk, cluster, freshrss, model, gate, how, whom):
    titles = freshrss.fill(ARTICLES)
    (owner,) = cluster.workers(1)
    run_id = queue(desk)
    eventually(lambda: model.in_flight == AT_ONCE)
    (helper,) = cluster.workers(1)
    eventually(lambda: model.in_flight == 2 * AT_ONCE)
    victim, its = (owner, cluster.nodes[0]) if whom == "owner" else (helper, cluster.nodes[1])
    victim.send_signal(getattr(signal, how))
    if how == "SIGTERM":
        assert victim.wait(30) == 0
    gate.open()
    result = ended(desk, run_id)
    if how == "SIGSTOP":
        victim.send_signal(signal.SIGCONT)
        eventually(lambda: "taken over" in its.home.log.read_text("utf-8"))
        assert desk.result(run_id).payload == result.payload
    assert (result.titles, freshrss.requests.count("edit-tag")) == (sorted(titles), 1)
    assert paid_twice(model) <= AT_ONCE * (2 if how == "SIGSTOP" else 1)


def test_a_helper_takes_the_run_over_while_its_own_calls_go_on(desk, cluster, freshrss, model, gate):
    titles = freshrss.fill(ARTICLES)
    (owner,) = cluster.workers(1)
    run_id = queue(desk)
    eventually(lambda: model.in_flight == AT_ONCE)
    cluster.workers(1)
    eventually(lambda: model.in_flight == 2 * AT_ONCE)
    owner.terminate()
    eventually(lambda: cluster.rows("SELECT state, attempt FROM jobs") == [("running", 2)])
    eventually(lambda: len(cluster.rows("SELECT * FROM hands")) == 2)
    gate.open()
    assert (ended(desk, run_id).titles, paid_twice(model)) == (sorted(titles), AT_ONCE)


def test_a_worker_that_freezes_within_a_transaction_loses_its_locks(desk, cluster, freshrss):
    titles = freshrss.fill(3)
    with desk.app.db.writing() as conn:
        conn.exec_driver_sql(
            "CREATE SEQUENCE turn; CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN IF nextval('turn') = 1 THEN PERFORM pg_sleep(600); END IF; RETURN NEW; END $$; "
            "CREATE TRIGGER hold AFTER UPDATE OF rank ON run_items FOR EACH ROW EXECUTE FUNCTION hold()"
        )
    (owner,) = cluster.workers(1)
    run_id = queue(desk)
    eventually(lambda: cluster.rows("SELECT is_called FROM turn")[0][0])
    cluster.workers(1)
    owner.send_signal(signal.SIGSTOP)
    assert ended(desk, run_id).titles == titles


def test_a_worker_with_another_model_is_sent_nothing(desk, cluster, freshrss, model, gate):
    titles = freshrss.fill(ARTICLES)
    cluster.workers(1)
    run_id = queue(desk)
    assert gate.reached.wait(30)
    with FakeModel() as other:
        cluster.workers(1, **other.settings)
        log = cluster.nodes[1].home.log
        eventually(lambda: log.exists() and "not the same as here" in log.read_text("utf-8"))
        gate.open()
        assert (ended(desk, run_id).titles, other.calls) == (sorted(titles), [])


def test_a_helper_with_a_wrong_key_leaves_its_items_to_the_owner(desk, cluster, freshrss, model, gate):
    titles = freshrss.fill(ARTICLES)
    cluster.workers(1)
    run_id = queue(desk)
    assert gate.reached.wait(30)
    cluster.workers(1, LLM_API_KEY="wrong")
    eventually(lambda: "Bearer wrong" in model.keys_seen)
    gate.open()
    result = ended(desk, run_id)
    assert (result.titles, result.status.stats.summaries_failed) == (sorted(titles), 0)


def test_workers_help_a_command_and_stop_when_it_is_cancelled(desk, cluster, freshrss, model, gate):
    titles = freshrss.fill(ARTICLES)
    cluster.workers(1)
    command = desk.spawn("run", "--mark-read", "--limit", 1000, "--json")
    eventually(lambda: model.in_flight == 2 * AT_ONCE)
    run_id = desk.app.runs.cancel(desk.app.runs.latest("running", 1).runs[0].run_id).run_id
    eventually(lambda: command.poll() == 1 and model.in_flight == 0 and not cluster.rows("SELECT * FROM hands"))
    gate.open()
    desk.app.runs.resume(run_id, in_background(desk.app))
    assert ended(desk, run_id).titles == sorted(titles)


def test_notes_and_editions_reach_every_home_and_a_deleted_note_stays_deleted(desk, cluster, freshrss):
    cluster.workers(2)
    freshrss.fill(1)
    desk.run(mark_read=True)
    feed = Path(desk.app.digest.publish().files[-1])
    app, settings = desk.app, desk.app.settings()
    options = {"upload": False, "timeout": 30, "override": Override()}
    prepared = note_start.prepare(app.home, settings, desk.batch("a"), ["a"], desk.home.knowledge_base, **options)
    job_id = partial(note_start.create, app.db, app.home, settings, prepared)(in_background(app))
    eventually(lambda: app.note_jobs.status(job_id).status == "success")
    (path,) = map(Path, app.note_jobs.result(job_id).written_paths)
    assert path.parent == desk.home.knowledge_base
    for node in cluster.nodes:
        assert eventually((copy := node.home.knowledge_base / path.name).exists)
        assert copy.read_bytes() == path.read_bytes()
        assert eventually((copy := node.home.editions / feed.name).exists) and copy.read_bytes() == feed.read_bytes()
    path.unlink()
    assert app.note_jobs.result(job_id).notes and not path.exists()


def test_a_database_crash_costs_a_pause_and_no_reply(desk, cluster, freshrss, model, gate, postgres_process):
    titles = freshrss.fill(ARTICLES)
    served = Served(desk)
    (worker,) = cluster.workers(1)
    run_id = queue(desk)
    eventually(lambda: model.in_flight == 2 * AT_ONCE)
    postgres_process.crash()
    try:
        gate.open()
        assert "database" in served.say("这周谁有空", message_id="m", status=503)["error"]
        assert "Check SIGNALDESK_DATABASE_URL and the server" in desk.cli("runs", "list", code=1).stderr
        log = cluster.nodes[0].home.log
        eventually(lambda: log.read_text("utf-8").count("lease was not renewed") > 5)  # every lease has lapsed
    finally:
        postgres_process.start()
    assert (ended(desk, run_id).titles, sorted(model.titles)) == (sorted(titles),) * 2
    assert cluster.rows("SELECT attempt FROM jobs") == [(1,)]
    assert served.say("这周谁有空", message_id="m")["reply"]
    assert (worker.poll(), served.process.poll()) == (None, None)
