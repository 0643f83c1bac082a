"""An office to talk to, in this process."""

import asyncio
import json
from datetime import datetime

import sqlalchemy as sa

from signaldesk.chat import inbox
from signaldesk.chat.models import Message
from signaldesk.core.db import metadata
from signaldesk.office.advisor import _prompts
from signaldesk.office.signals import store as signals
from signaldesk.office.work import listings
from signaldesk.office.world import store as world
from signaldesk.worker.reception import Reception
from tests.fakes.model import completion, error


def message(text, chat="team", sender="小王", channel="http", **more):
    return Message(channel=channel, chat_id=chat, sender_id=sender, text=text, **more)


class Office:
    def __init__(self, desk):
        self.desk, self.app = desk, desk.app
        self.asked = []  # of a model: (function, data)

    def __enter__(self):
        self._runner = asyncio.Runner()
        self.run, self.reception = self._runner.run, Reception(self.app)
        return self

    def __exit__(self, *_):
        self.run(self.reception.__aexit__(None))
        self._runner.close()

    @property
    def db(self):
        return self.app.db

    @property
    def today(self):
        return datetime.now(self.app.settings().timezone).date()

    def say(self, text, **more):
        return self.run(self.reception.ask(message(text, **more), 30))

    def hear(self, text, **more):
        return self.say(text, addressed=False, **more)

    def together(self, *messages):
        """Each is received, in order, before the first is answered."""
        with self.db.writing() as conn:
            for each in messages:
                inbox.accept(conn, each)
        return [self.run(self.reception.ask(each, 30)) for each in messages]

    def finish_sending(self):
        async def wait():
            await asyncio.gather(*self.reception._sending)

        self.run(wait())

    def script(self, model, **replies):
        """By function name: its reply, or a function of its data. Any other function gets an error."""

        def answer(text, body):
            prompt, data = body["messages"][0]["content"], json.loads(text)
            name = next(name for name, own in _prompts().items() if prompt.endswith(own))
            self.asked.append((name, data))
            reply = replies.get(name)
            return (
                error(400, "Content Exists Risk")
                if reply is None
                else completion(reply(data) if callable(reply) else reply)
            )

        model.script = answer

    @property
    def functions(self):
        return [name for name, _ in self.asked]

    def rows(self, table, **where):
        with self.db.reading() as conn:
            found = metadata.tables[table]
            return conn.execute(sa.select(found).filter_by(**where).order_by(*found.primary_key)).all()

    def one(self, table, **where):
        (row,) = self.rows(table, **where)
        return row

    def update(self, table, **values):
        with self.db.writing() as conn:
            conn.execute(metadata.tables[table].update().values(**values))

    def save(self, kind, id_=None, **values):
        with self.db.writing() as conn:
            return world.Editor(conn).save(kind, values, id_)

    def charter(self, **changes):
        with self.db.writing() as conn:
            world.set_charter(conn, world.Charter(**world.charter(conn).model_dump() | changes))

    def item(self, answer):
        with self.db.reading() as conn:
            return listings.item(conn, answer.work_item_id)

    def signals(self, **options):
        with self.db.reading() as conn:
            return signals.describe(conn, conn.execute(signals.listed(conn, **options)).all())[::-1]

    def state(self):
        """All that a message can change."""
        return [self.rows(table) for table in (*world.TABLES, "signals", "signal_reports", "feeds")]
