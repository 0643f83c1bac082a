"""What the groups of one run share."""

from contextlib import ExitStack, contextmanager

from benchmarks import scene
from benchmarks.table import Missing
from benchmarks.timing import only_settings
from tests.support import postgres


class Bench(ExitStack):
    def __init__(self, data=None, full=False):
        super().__init__()
        self._data, self.full, self._scenes = data, full, {}

    def size(self, usual, full):
        """For work that takes minutes at its full size."""
        return full if self.full else usual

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

    @contextmanager
    def scene(self, scale):
        """Filled once, since the large one takes over a minute."""
        if scale not in self._scenes:
            self._scenes[scale] = self.enter_context(scene.staged(scale))
        with only_settings(SIGNALDESK_HOME=str((staged := self._scenes[scale]).home.root)):
            try:
                yield staged
            finally:
                staged.desk.close()
