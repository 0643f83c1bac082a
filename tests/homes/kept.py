"""Opening a home that an earlier release wrote, and proving that it, or a restored copy of it, is whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from signaldesk import migrations
from signaldesk.chat.feishu import config as login
from signaldesk.core.db import Database
from signaldesk.core.home import Home
from signaldesk.knowledge import folders
from signaldesk.knowledge.store import reindex
from signaldesk.outbox import store as outbox
from signaldesk.storage import copying
from signaldesk.worker.foreground import send_now
from tests.fakes.feishu import SECRET, FakeFeishu, Said
from tests.fakes.greader import FakeGReader
from tests.fakes.model import FakeModel
from tests.homes.make import HOME
from tests.support.newsroom import Newsroom, summary

KEPT = sorted(path.parent for path in Path(__file__).parent.glob("*/facts.json"))
# By later migrations, on purpose.
_DROPPED = {"runs.settled"}


def lay_out(kept, home, url=None):
    """As that release left it, or with `url` as it would have on PostgreSQL. Returns its facts."""
    home.create()
    root = home.root.resolve().as_posix().encode()
    for path in filter(Path.is_file, (kept / "files").rglob("*")):
        (target := home.root / path.relative_to(kept / "files")).parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(path.read_bytes().replace(HOME.encode(), root))
    with closing(sqlite3.connect(home.database)) as conn:
        script = (kept / "database.sql").read_bytes().replace(HOME.encode(), root).decode()
        conn.executescript(f"PRAGMA journal_mode=WAL; BEGIN; {script} COMMIT;")
    if url:
        with closing(Database(home)) as file, closing(Database(home, url)) as db, file.reading() as source:
            migrations.upgrade(db, home, migrations.version(source))
            with db.writing() as target:
                copying.copy(source, target, copying.tables_of(source))
                reindex(target)
        home.database.unlink()
    return json.loads((kept / "facts.json").read_bytes())


def rows_of(home: Home, url=None):
    """By table, without upgrading."""
    with closing(Database(home, url)) as db, db.reading() as conn:
        (found := sa.MetaData()).reflect(conn, only=lambda name, _: not name.startswith(("passage_terms", "alembic")))
        return {
            table.name: [row._asdict() for row in conn.execute(table.select().order_by(*table.primary_key))]
            for table in found.tables.values()
        }


def assert_same_rows(before, after, *but):
    for table in before.keys() - set(but):
        names = [name for row in before[table][:1] for name in row if f"{table}.{name}" not in _DROPPED]
        old, new = ([[row[name] for name in names] for row in side[table]] for side in (before, after))
        assert new == old, table


def prove_whole(desk, facts):
    app, titles = desk.app, sorted(entry["title"] for entry in facts["consumed"])
    with FakeModel() as model, FakeFeishu() as feishu, FakeGReader() as freshrss:
        model.script = summary
        desk.configure(model, freshrss, FEISHU_BASE_URL=feishu.url, SIGNALDESK_KEEP_DAYS=0)

        with app.db.reading() as conn:
            assert login.load(conn, desk.home, app.settings()).secret == SECRET
            assert sorted(conn.exec_driver_sql("SELECT term FROM term_totals").scalars()) == facts["terms"]
            assert list(conn.exec_driver_sql("SELECT name FROM projects ORDER BY id").scalars()) == facts["projects"]
        assert (done := desk.result(facts["run"])).titles == titles
        assert all(Path(one.extracted_path).is_file() for one in done.payload.candidates)
        numbers = Newsroom(desk, freshrss, model, freshrss).numbers()
        assert {str(number): title for number, title in numbers.items()} == facts["edition"]
        (note,) = map(Path, app.note_jobs.result(facts["note_job"]).written_paths)
        assert note.is_file() and note.is_relative_to(desk.home.root.resolve())
        assert desk.search("重试的前提是幂等")[0].source == str(note)
        assert desk.search("任务中途失败")[0].source == "https://site.invalid/m-retries"

        finished = desk.resume(desk.result(facts["unfinished"]))
        assert (finished.status.status, finished.titles) == ("success", sorted(facts["paid"] + facts["unpaid"]))
        assert model.titles == facts["unpaid"]

        with app.db.writing() as conn:
            outbox.hasten(conn, "feishu")  # as connecting does
            (unsent,) = outbox.unfinished(conn)
            asked = Said(outbox.get(conn, unsent.id).payload["reply_to"], "oc_team", "ou_lin", "text", {"text": ""}, 0)
        feishu.messages[asked.id] = asked
        for _ in range(2):
            send_now(app, None)
        assert [(said.parent, said.text) for said in feishu.sent()] == [(asked.id, facts["unsent"])]

        # With other texts, so that only the ledger can know them.
        for entry in facts["consumed"]:
            freshrss.add(entry["title"], url=entry["url"], published=entry["published"], html="<p>Changed.</p>" * 99)
        assert desk.consume().outcomes == dict.fromkeys(titles, "duplicate")


def is_indexed_once(desk):
    folders.add(desk.app.db, desk.home, ["knowledge-base"])
    return len([hit for hit in desk.search("重试") if hit.source.endswith(".md")]) == 1
