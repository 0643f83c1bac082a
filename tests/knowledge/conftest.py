import pytest

from signaldesk.knowledge import folders, store
from signaldesk.knowledge.models import Document


class Library:
    def __init__(self, desk):
        self.db, self.home, self.hits = desk.app.db, desk.home, desk.search

    def put(self, *documents, kind="article", **texts):
        """Each keyword is a document's key and source."""
        documents += tuple(Document(key, kind, "", key, text) for key, text in texts.items())
        with self.db.writing() as conn:
            return store.put(conn, documents)

    def find(self, query, **options):
        return [hit.source for hit in self.hits(query, **options)]

    def add(self, *paths):
        return folders.add(self.db, self.home, list(map(str, paths)))

    def remove(self, *paths):
        return folders.remove(self.db, self.home, list(map(str, paths))).removed


@pytest.fixture
def library(desk):
    return Library(desk)
