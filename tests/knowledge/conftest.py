import pytest

from signaldesk.knowledge import folders, store
from signaldesk.knowledge.models import Document
from signaldesk.knowledge.search import search


class Library:
    def __init__(self, app):
        self.db, self.home = app.db, app.home

    def put(self, *documents, kind="article", **texts):
        """Each keyword is a document's key and source."""
        documents += tuple(Document(key, kind, "", key, text) for key, text in texts.items())
        with self.db.writing() as conn:
            return store.put(conn, documents)

    def hits(self, query, **options):
        with self.db.reading() as conn:
            return search(conn, query, **options).items

    def find(self, query, **options):
        return [hit.source for hit in self.hits(query, **options)]

    def add(self, *paths):
        return folders.add(self.db, self.home, list(map(str, paths)))

    def remove(self, *paths):
        return folders.remove(self.db, self.home, list(map(str, paths))).removed


@pytest.fixture
def library(desk):
    return Library(desk.app)
