"""Several homes on one database."""

from contextlib import ExitStack

import sqlalchemy as sa

from signaldesk.app import App
from signaldesk.core import executors
from signaldesk.core.home import Home
from tests.support.desk import Desk, eventually


class Cluster(ExitStack):
    """Each new node has the `.env` that `first` has by then."""

    def __init__(self, first):
        super().__init__()
        self.first, self.nodes = first, []

    def node(self, **settings):
        home = Home(self.first.home.root.with_name(f"node {len(self.nodes) + 1}"))
        self.nodes.append(node := Desk(self.enter_context(App(home))))
        self.callback(node.close)
        own = "".join(f"{name}={value}\n" for name, value in settings.items())
        node.write(home.env, self.first.home.env.read_text("utf-8") + own)
        return node

    def workers(self, count, **settings):
        """Their processes, once they take work."""
        wanted = self.rows(_WORKERS)[0][0] + count
        started = [self.node(**settings).spawn("worker") for _ in range(count)]
        eventually(lambda: self.rows(_WORKERS)[0][0] == wanted, 60)
        return started

    def rows(self, query):
        with self.first.app.db.reading() as conn:
            return conn.execute(sa.text(query) if isinstance(query, str) else query).all()


_WORKERS = sa.select(sa.func.count()).where(executors.executors.c.pool == executors.ANY_POOL)
