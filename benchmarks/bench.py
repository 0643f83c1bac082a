"""What the groups of one run share."""

from contextlib import ExitStack

from benchmarks.table import Missing
from tests import postgres


class Bench(ExitStack):
    def __init__(self, data=None):
        super().__init__()
        self._data = data

    def data(self, name):
        """The folder of a public data set."""
        if not self._data or not (self._data / name).is_dir():
            raise Missing(f"give --data a folder that holds {name}/")
        return self._data / name

    def postgresql(self):
        """A context that gives a throw-away server's URL, to which `/postgres` adds an empty database."""
        if not (programs := postgres.find_programs()):
            raise Missing("install PostgreSQL")
        return postgres.running(programs)
