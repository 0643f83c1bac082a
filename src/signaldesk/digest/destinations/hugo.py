"""A page a day in the operator's Hugo site."""

import asyncio
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from sqlalchemy import Connection

from signaldesk.core.errors import InputError, SignaldeskError, explain
from signaldesk.core.files import read_text, write_atomically
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.core.text import fingerprint
from signaldesk.digest import config, rendering
from signaldesk.digest.destinations import hugo_page
from signaldesk.digest.destinations.destination import Destination
from signaldesk.digest.destinations.hugo_deploy import deploy
from signaldesk.digest.models import Edition
from signaldesk.outbox import store as outbox
from signaldesk.outbox.channels import Failed, Message, Outcome, Sent

NAME = "hugo"
_SIGNS = ("config", *(f"{name}.{kind}" for name in ("hugo", "config") for kind in ("toml", "yaml", "yml", "json")))


class Hugo(Destination):
    name = NAME

    def send(self, conn: Connection, edition: Edition, earlier: Sequence[Edition]) -> list[int]:
        """The page is made when it is sent, so that a retry sees a mended template."""
        if not edition.kept:
            return []
        day = sorted({it.id: it for it in (*earlier, edition) if it.kept}.values(), key=lambda it: it.id or 0)
        payload = {"editions": [it.public().model_dump(mode="json") for it in day]}
        subject = rendering.outline(edition, self.config).heading
        return [outbox.enqueue(conn, NAME, "site", rendering.identity(edition).hex, subject, payload)]

    def announce(self, conn: Connection, key: str, text: str) -> list[int]:
        """A site is public, and hears of no failure."""
        return []


def site(home: Home, settings: Settings) -> Path:
    given = (settings.hugo_site_dir or "").strip(' "')
    if any(character < " " for character in given):
        raise InputError("HUGO_SITE_DIR has a backslash within double quotes. Leave the quotes out, or use /.")
    folder = (home.root / Path(given).expanduser()).resolve()
    if not any((folder / name).exists() for name in _SIGNS):
        raise InputError(f"There is no Hugo site at {folder}. Set HUGO_SITE_DIR to the folder that holds hugo.toml.")
    return folder


def page_path(folder: Path, options: config.Hugo, day: date) -> Path:
    path: Path = (folder / config.fill(options.path, day)).resolve()
    if not path.is_relative_to(folder):
        raise InputError(f"hugo.path leads through a link to {path}, outside the site {folder}. Choose another path.")
    return path


class HugoChannel:
    interval = 0.0
    repeatable = True

    def __init__(self, home: Home, settings: Settings) -> None:
        self._home, self._settings = home, settings

    async def send(self, message: Message) -> Outcome:
        editions = [Edition.model_validate(it) for it in message.payload["editions"]]
        try:
            chosen, folder = config.load(self._home), site(self._home, self._settings)
            options, day = chosen.hugo, editions[0].date
            path = page_path(folder, options, date.fromisoformat(day))
            text = await asyncio.to_thread(hugo_page.page, editions, chosen, self._home, self._settings.timezone)
            await _write(path, text, len(editions), message)
            page = path.relative_to(folder).as_posix()
            if options.deploy:
                variables = {"HUGO_SITE_DIR": str(folder), "DIGEST_DATE": day, "DIGEST_PAGE": page}
                log = self._home.log.with_name("deploy.log")
                await deploy(options.deploy, folder, variables, options.deploy_timeout_seconds, log)
        except (SignaldeskError, OSError) as error:
            return Failed(explain(error))
        return Sent({"page": page, "deployed": options.deploy is not None})


async def _write(path: Path, text: str, editions: int, message: Message) -> None:
    """A page is ours if a checkpoint holds its fingerprint, with the number of editions that it shows."""
    saved = await message.lane.db.read(lambda conn: outbox.checkpoints(conn, NAME))
    ours: dict[str, int] = {mark: count for checkpoint in saved for mark, count in checkpoint["pages"].items()}
    await message.save({"pages": message.checkpoint.get("pages", {}) | {_mark(text): editions}})

    def replace() -> None:
        # As text, so that git's change of line ends is no edit.
        found = _mark(read_text(path)) if path.exists() else None
        if found not in (None, _mark(text), *ours):
            raise InputError(
                f"{path} was edited, or not written by us, and is left as it is. Move it away, then publish again."
            )
        # Retrying an earlier edition must not take a later one off the page.
        if found is None or (found != _mark(text) and ours[found] <= editions):
            write_atomically(path, text.encode(), durable=True)

    await asyncio.to_thread(replace)


def _mark(text: str) -> str:
    return fingerprint(text.strip())
