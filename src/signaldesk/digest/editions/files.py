"""Published editions as files in the home, in their public form."""

from pathlib import Path

from filelock import FileLock

from signaldesk.core.db import Database
from signaldesk.core.errors import explain
from signaldesk.core.files import write_marked
from signaldesk.core.home import Home
from signaldesk.digest import rendering
from signaldesk.digest.config import Config
from signaldesk.digest.editions import store

_FEED_EDITIONS = 20


def write(db: Database, home: Home, config: Config, edition_id: int) -> tuple[list[str], list[str]]:
    """This edition's files, the feed, and whatever is missing of the feed's editions.

    Returns the paths of the former, and what could not be written.
    """
    c, pages = store.editions.c, {"md": rendering.markdown, "html": rendering.html}
    # The rows are read under the lock, so that an older feed cannot replace a newer one.
    with FileLock(home.locks / "editions"):
        with db.reading() as conn:
            recent = [edition.public() for edition in store.load(conn, c.kept > 0, most=_FEED_EDITIONS)]
            older = (
                [] if any(one.id == edition_id for one in recent) else store.load(conn, c.kept > 0, c.id == edition_id)
            )
        contents: dict[Path, bytes] = {}
        own = []
        for edition in (*older, *recent):
            for suffix, render in pages.items():
                path = home.editions / f"{edition.date}-edition-{edition.id}.{suffix}"
                if edition.id == edition_id or not path.exists():
                    contents[path] = render(edition.public(), config).encode()
                own += [path] if edition.id == edition_id else []
        if recent:
            own.append(feed := home.editions / "feed.xml")
            contents[feed] = rendering.atom(recent, config)
        faults = {path: fault for path, content in contents.items() if (fault := _write(path, content))}
    return [str(path) for path in own if path not in faults], list(dict.fromkeys(faults.values()))[:3]


def _write(path: Path, content: bytes) -> str | None:
    try:
        ours = write_marked(path, content)
    except OSError as error:
        return explain(error)
    return None if ours else f"{path} was edited or is not ours, so it was left alone. Move it away to get ours."
