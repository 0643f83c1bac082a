"""A filled home among the fakes of its services. What a case's `{name}` stands for is an attribute of it."""

import itertools
import json
import random
import re
import secrets
import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import sqlalchemy as sa

from benchmarks import year
from benchmarks.timing import only_settings
from benchmarks.year import prose
from signaldesk.app import App
from signaldesk.core import jobs
from signaldesk.core.db import metadata
from signaldesk.core.home import Home
from signaldesk.knowledge import folders
from signaldesk.notes.choice import Override
from signaldesk.notes.jobs import start as notes
from signaldesk.office import dispatches
from signaldesk.office.work import orders
from signaldesk.office.world.store import Editor
from signaldesk.outbox import store as outbox
from signaldesk.reader.runs import store as runs
from signaldesk.reader.sources import subscriptions
from signaldesk.setup.init import initialise
from tests.fakes.feishu import FakeFeishu
from tests.fakes.greader import FakeGReader
from tests.fakes.ima import FakeIma
from tests.fakes.model import SUMMARY, FakeModel
from tests.fakes.openclaw import FakeOpenClaw
from tests.fakes.receiver import FakeReceiver
from tests.fakes.site import FakeSite
from tests.support import samples
from tests.support.desk import Desk, eventually
from tests.support.office_desk import Office

AT_ONCE = 16  # model calls. The adaptive limit starts here, so every round is a full one.
NEW_RECORDS = {
    "members": {"name": "{name}"},
    "projects": {"name": "{name}"},
    "tasks": {"title": "{name}"},
    "budgets": {"name": "{name}", "amount": 1},
    "risks": {"title": "{name}"},
}
_NOBODY = jobs.Placement(pool="nobody")


@dataclass(frozen=True)
class Scale:
    name: str
    home: year.Sizes
    few: int
    paid: int  # articles that the model reads
    many: int
    characters: int


SMALL = Scale("small", year.SMALL, few=2, paid=2, many=10, characters=2000)
LARGE = Scale("large", year.Sizes(), few=10, paid=3 * AT_ONCE, many=1000, characters=60_000)


@contextmanager
def staged(scale):
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        with only_settings(SIGNALDESK_HOME=str(Path(folder).resolve() / "home")):
            scene = Scene(Desk(stack.enter_context(App())), scale, stack.enter_context)
        yield scene


class Scene:
    """Each property makes something fresh, so that no call finds its work done."""

    def __init__(self, desk, scale, start):
        self.desk, self.home, self.db, self.scale = desk, desk.home, desk.app.db, scale
        self.site, self.freshrss, self.feishu = start(FakeSite()), start(FakeGReader()), start(FakeFeishu())
        self.model, self.afterwards = start(FakeModel(delay=1)), ExitStack()
        year.fill(desk, scale.home, self.site.url)
        for feed in subscriptions.list_all(self.db).sources:
            self.site.serve(feed.url.removeprefix(self.site.url), samples.rss(title=feed.title))
        services = self.freshrss, self.feishu, start(FakeIma()), start(FakeOpenClaw()), start(FakeReceiver())
        desk.configure(
            *services, SIGNALDESK_ALLOW_HOSTS="127.0.0.1", LLM_MAX_CONCURRENCY=AT_ONCE, LLM_DAILY_TOKEN_BUDGET=""
        )
        initialise(desk.app, None)
        with self.db.reading() as conn:
            self.run = max(runs.latest(conn, "success", 1000), key=lambda run: run.stats["fetched"]).id
        desk.app.runs.status(self.run)  # which writes its files
        self.person = self._ids("chat_people")[0]
        self._editions, self._signals = (iter(self._ids(table)[::-1]) for table in ("editions", "signals"))
        self._terms = iter(prose.SUBJECTS[10:])

    def __getitem__(self, name):
        known = vars(self.scale.home) | vars(self.scale)
        return getattr(self, name) if hasattr(Scene, name) or name not in known else known[name]

    def use_model(self, wanted):
        self.desk.configure(**(self.model.settings if wanted else dict.fromkeys(self.model.settings, "")))

    def settle(self):
        """Nothing that one call began may run during the next."""
        self.afterwards.close()

        def is_idle():
            with self.db.reading() as conn:
                active = conn.execute(sa.select(jobs.jobs.c.id).where(jobs.jobs.c.state.in_(jobs.ACTIVE)))
                return not active.first()

        eventually(is_idle)

    def _ids(self, table):
        with self.db.reading() as conn:
            return list(conn.scalars(sa.select(metadata.tables[table].c.id).order_by("id")))

    def _update(self, table, row_id, **values):
        with self.db.writing() as conn:
            conn.execute(metadata.tables[table].update().filter_by(id=row_id).values(**values))

    def _take_back(self, name, added):
        """So that the home keeps its size."""

        @self.afterwards.callback
        def delete():
            with self.db.writing() as conn:
                conn.execute((table := metadata.tables[name]).delete().where(added(table.c)))

    def _file(self, content, suffix=".json"):
        self.desk.write(path := Path(self.place + suffix), content)
        return str(path)

    @property
    def name(self):
        return f"名{secrets.token_hex(4)}"

    @property
    def place(self):
        (folder := self.home.root / "inputs").mkdir(exist_ok=True)
        return str(folder / secrets.token_hex(4))

    # The reader

    def _unread(self, count):
        for number in range(count):
            entry = self.freshrss.add(
                self.name, feed=number % 10, url=f"{self.site.url}/{self.name}", html=prose.article()
            )
            self.afterwards.callback(setattr, entry, "read", True)
        return count

    @property
    def unread(self):
        return self._unread(self.scale.paid)

    @property
    def many_unread(self):
        return self._unread(self.scale.many)

    @property
    def waiting_run(self):
        return self.desk.creator(limit=self.unread, mark_read=True)(_NOBODY)

    @property
    def failed_run(self):
        return self.desk.app.runs.cancel(self.waiting_run).run_id

    @property
    def feed(self):
        entries = (samples.entry(self.name, link=None, description=prose.article()) for _ in range(10 * self.scale.few))
        return self.site.serve(f"/{secrets.token_hex(4)}", samples.rss(*entries))

    @property
    def subscription(self):
        self.desk.subscribe(url := self.feed)
        return url

    @property
    def opml(self):
        urls = [f"{self.site.url}/{secrets.token_hex(6)}" for _ in range(self.scale.many)]
        self._take_back("feeds", lambda feeds: feeds.url.in_(urls))
        outlines = "".join(f'<outline type="rss" text="{self.name}" xmlUrl="{url}"/>' for url in urls)
        return self._file(f'<opml version="2.0"><body>{outlines}</body></opml>', ".opml")

    @property
    def html(self):
        return "".join(prose.article() for _ in range(self.scale.characters // 2000))

    @property
    def page(self):
        return self.site.serve("/post", samples.page("标题", self.html))

    @property
    def article(self):
        return self._file(self._remember([samples.extracted(self.name, text=_plain(self.html))])[0])

    def _remember(self, entries):
        self.ids = [entry["item"]["item_id"] for entry in entries]
        self.head = {name: entries[0]["article"][name] for name in ("title", "url")}
        return entries

    def _batch(self, count):
        entries = [samples.extracted(self.name, text=_plain(prose.article())) for _ in range(count)]
        return self._file({"results": self._remember(entries)})

    @property
    def batch(self):
        return self._batch(self.scale.paid)

    @property
    def short_batch(self):
        return self._batch(self.scale.few)

    @property
    def summary(self):
        """Of the article that was made last."""
        return self._file(SUMMARY | self.head)

    def _candidates(self):
        sample = next((self.home.root / "outputs/freshrss/candidates/batch").iterdir())
        for _ in range(self.scale.many):
            own = {"item_id": self.name, "keywords": (about := prose.keywords()), "title": prose.title(about)}
            yield json.loads(sample.read_bytes()) | own

    @property
    def candidates(self):
        folder = Path(self.place)
        for number, candidate in enumerate(self._candidates()):
            self.desk.write(folder / f"{number}.json", candidate)
        return str(folder)

    @property
    def payload(self):
        sample = self.home.reference / "candidates/openclaw-delivery-payload.json"
        return self._file(json.loads(sample.read_bytes()) | {"candidates": list(self._candidates())})

    @property
    def term(self):
        return next(self._terms)

    @property
    def query(self):
        return prose.title(prose.keywords())

    @property
    def documents(self):
        folder = Path(self.place)
        for number in range(self.scale.many):
            self.desk.write(folder / f"{number}.md", f"# {self.query}\n\n{_plain(prose.article())}")
        return str(folder)

    @property
    def indexed_documents(self):
        folders.add(self.db, self.home, [folder := self.documents])
        return folder

    # The digest and notes

    @contextmanager
    def _instant_model(self):
        self.use_model(True)
        self.model.delay = 0
        yield
        self.model.delay = 1

    @property
    def consumed(self):
        with self._instant_model():
            return self.desk.consume(limit=self._unread(10 * self.scale.few))

    @property
    def edition(self):
        return next(self._editions)

    @property
    def failed_notes(self):
        app, path = self.desk.app, Path(self.batch)
        options = {"upload": False, "timeout": 60, "override": Override()}
        prepared = notes.prepare(self.home, app.settings(), path, self.ids, Path(self.place), **options)
        job_id = notes.create(self.db, self.home, app.settings(), prepared, _NOBODY)
        with self.db.writing() as conn:
            jobs.cancel(conn, job_id)
        return job_id

    @cached_property
    def notes_job(self):
        with self._instant_model():
            job_id = self.failed_notes
            return self.desk.run_job(lambda placement: self.desk.app.note_jobs.resume(job_id, placement))

    @cached_property
    def pick_job(self):
        with self._instant_model():
            return self.desk.run_job(lambda placement: self.desk.app.picks.start("1", 1, None, placement))

    @property
    def send(self):
        with self.db.writing() as conn:
            return outbox.enqueue(conn, dispatches.CHANNEL, "gateway", secrets.token_hex(8), "", {"message": "你好"})

    @property
    def failed_send(self):
        self._update("outbox", send_id := self.send, status="failed")
        return send_id

    # Stored data

    @property
    def new_backup(self):
        self.backup = f"{self.place}.zip"
        return self.backup

    @property
    def new_home(self):
        """The call is made there instead."""
        folder = self.afterwards.enter_context(tempfile.TemporaryDirectory())
        self.afterwards.enter_context(only_settings(SIGNALDESK_HOME=folder, SIGNALDESK_KEEP_DAYS="31"))
        return Home(Path(folder))

    @property
    def copied_home(self):
        with closing(sqlite3.connect(self.new_home.database)) as copy, self.db.reading() as conn:
            conn.connection.driver_connection.backup(copy)

    # The office

    def _proposed(self, text):
        with Office(self.desk) as office:
            answer = office.say(text, chat=self.name)
        assert answer.status == "waiting_manual", answer
        return answer.work_item_id

    @property
    def proposal(self):
        return self._proposed(f"立项 {self.name}门户网站 两个月内 预算1万")

    @property
    def dispatch(self):
        item_id = self._proposed(f"新增信号源：客服邮箱 {secrets.token_hex(4)}@example.com")
        with Office(self.desk) as office:
            office.run(office.reception.ask(orders.decide(item_id, "confirm"), 30))
            return office.one("dispatches", work_item_id=item_id).id

    @property
    def signal(self):
        self._update("signals", signal_id := next(self._signals), status="open")
        return signal_id

    @property
    def task(self):
        with self.db.writing() as conn:
            return Editor(conn).save("tasks", {"title": self.name, "due_date": self.tomorrow[:10]})

    @property
    def reconnection(self):
        """The bot is given time for it."""
        self.afterwards.callback(time.sleep, 0.2)

    @property
    def tomorrow(self):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 86_400))

    @property
    def csv(self):
        last = self._ids("tasks")[-1]
        self._take_back("tasks", lambda tasks: tasks.id > last)
        tasks = (f"{prose.task()}{self.name},{random.randint(1, 40)}\n" for _ in range(self.scale.many))
        return f"title,estimate_hours\n{''.join(tasks)}".encode()

    @property
    def sheet(self):
        return self._file(self.csv.decode(), ".csv")

    @property
    def record(self):
        """The id of a new one of each kind."""
        with self.db.writing() as conn:
            return {kind: Editor(conn).save(kind, fill(fields, self)) for kind, fields in NEW_RECORDS.items()}

    @property
    def messages(self):
        said = itertools.islice(prose.messages(), 10 * self.scale.few)
        return self._file("\n".join(json.dumps({"text": text, "mentioned": to_us}) for text, to_us in said), ".jsonl")


def fill(value, scene):
    """A text that is only `{name}` becomes the attribute itself, of whatever type."""
    if isinstance(value, dict):
        return {key: fill(each, scene) for key, each in value.items()}
    if not isinstance(value, str):
        return value
    return scene[value[1:-1]] if re.fullmatch(r"{\w+}", value) else value.format_map(scene)


def _plain(html):
    return html.replace("<p>", "").replace("</p>", "\n\n")
