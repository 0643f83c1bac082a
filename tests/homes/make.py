"""Writes a small home with the installed version, for every later one to open: `python -m tests.homes.make`.

It is kept as text: the database as SQL, the files as they are, and in `facts.json` what a test should find there.
"""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from signaldesk import __version__
from signaldesk.app import App
from signaldesk.chat.feishu import config as login
from signaldesk.core.home import Home
from signaldesk.core.settings import NAMES
from signaldesk.digest.picks import picking
from tests.fakes.feishu import APP_ID, SECRET, FakeFeishu
from tests.fakes.greader import FakeGReader
from tests.fakes.model import FakeModel, error
from tests.fakes.receiver import FakeReceiver
from tests.support.bot import Bot
from tests.support.desk import Desk, eventually
from tests.support.newsroom import Newsroom, summary
from tests.support.samples import article_html

HOME = "@HOME@"  # stands for the home's path
_THROTTLED = 230020


def populate(desk):
    desk.configure(SIGNALDESK_TIMEZONE="Asia/Shanghai", LLM_MAX_CONCURRENCY=1)
    desk.write(desk.home.secret_key, "a key for tests, which guards nothing")
    desk.write(desk.home.context, {"interest_topics": ["reliability"]})
    with FakeGReader() as freshrss, FakeModel() as model, FakeReceiver() as receiver, FakeFeishu() as feishu:
        desk.configure(freshrss, model, FEISHU_BASE_URL=feishu.url)
        room = Newsroom(desk, freshrss, model, receiver)
        return _publish(room) | _chat(desk, feishu) | _stop_halfway(room)


def _publish(room):
    app = room.app
    room.freshrss.add("m-retries", html=article_html("m-retries"))
    run_id = room.consume("t-tools")
    room.publish()
    place = partial(picking.pick, prepared=picking.prepare(app.home, app.settings()), edition_id=None, numbers=[1])

    def pick(placement):
        with app.db.writing() as conn:
            return place(conn, placement=placement)

    note_job = room.desk.run_job(pick)
    consumed = [{"title": e.title, "url": e.url, "published": e.published} for e in room.freshrss.entries.values()]
    with app.db.reading() as conn:
        terms = sorted(conn.exec_driver_sql("SELECT term FROM term_totals").scalars())
    return {"run": run_id, "consumed": consumed, "edition": room.numbers(), "note_job": note_job, "terms": terms}


def _chat(desk, feishu):
    with desk.app.db.writing() as conn:
        login.save(conn, desk.home, desk.app.settings(), login.Login(app_id=APP_ID, app_secret=SECRET))
    with Bot(desk, feishu) as bot:
        bot.with_team()
        bot.ask("竞品昨天发布了新的结算产品，记一个信号")
        feishu.fault = lambda api: _THROTTLED if api == "reply" else None
        feishu.say("现在有哪些项目？")
        (unsent,) = eventually(lambda: bot.rows("outbox", status="retrying"))
        return {"unsent": unsent.payload["text"], "projects": [row.name for row in bot.rows("projects")]}


def _stop_halfway(room):
    """The provider withdraws the key after one summary."""
    room.model.calls.clear()
    room.model.script = lambda *call: summary(*call) if len(room.model.calls) == 1 else error(401, "Key withdrawn")
    room.add(*(titles := ["m-first", "m-second"]))
    # A preview, since the server that would have to be told of a consuming run is gone when it is resumed.
    status, paid = room.desk.run().status, room.model.titles[0]
    assert (status.status, status.progress.done) == ("failed", 1)
    return {"unfinished": status.run_id, "paid": [paid], "unpaid": [title for title in titles if title != paid]}


def _as_sql(database):
    """FTS5 makes its own tables, so of those only the rows are kept."""
    with closing(sqlite3.connect(database)) as conn:
        tables = conn.execute("SELECT name, type FROM pragma_table_list WHERE schema = 'main' ORDER BY name").fetchall()
        made = {name for name, kind in tables if kind == "shadow" or name.startswith("sqlite_")}
        for name, sql in conn.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL ORDER BY rowid"):
            if name not in made:
                yield " ".join(sql.split())
        for name in (name for name, kind in tables if kind != "virtual" and name != "sqlite_schema"):
            if name in made:
                yield f"DELETE FROM {name}"
            columns = conn.execute("SELECT name FROM pragma_table_info(?)", [name])
            values = " || ', ' || ".join(f'quote("{column}")' for (column,) in columns)
            for (row,) in conn.execute(f"SELECT {values} FROM {name}"):
                yield f"INSERT INTO {name} VALUES ({row})"


def main():
    for name in NAMES:
        os.environ.pop(name, None)
    kept = Path(__file__).with_name(__version__)
    kept.mkdir()  # a released version's home is never made again
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder).resolve())
        with App(home) as app:
            facts = populate(Desk(app))
        texts = {
            "facts.json": json.dumps(facts, ensure_ascii=False, indent=2) + "\n",
            "database.sql": "".join(f"{statement};\n" for statement in _as_sql(home.database)),
        }
        for unwanted in (home.locks, home.log.parent):
            shutil.rmtree(unwanted)
        for path in home.root.rglob("*"):
            if path.is_file() and path not in (home.env, home.database):
                texts[f"files/{path.relative_to(home.root).as_posix()}"] = path.read_bytes().decode()
    for name, text in texts.items():
        (kept / name).parent.mkdir(parents=True, exist_ok=True)
        (kept / name).write_bytes(text.replace(str(home.root), HOME).encode())


if __name__ == "__main__":
    main()
