"""What the operator can change about the bot. Each takes effect at once, and is logged."""

import logging
from collections.abc import Callable

from signaldesk.chat.feishu import config
from signaldesk.chat.feishu.link import Link
from signaldesk.core.db import Database
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings

log = logging.getLogger(__name__)


async def save(db: Database, home: Home, settings: Callable[[], Settings], link: Link, login: config.Login) -> None:
    """Always with the secret: were the stored one kept, a new base URL would be a way to read it back."""
    await db.write(lambda conn: config.save(conn, home, settings(), login), durable=True)
    log.info("The operator saved the Feishu login of %s.", login.app_id)
    await link.restart()


async def forget(db: Database, link: Link) -> None:
    await db.write(config.forget, durable=True)
    log.info("The operator removed the saved Feishu login.")
    await link.restart()


async def restart(link: Link) -> None:
    log.info("The operator restarted the Feishu connection.")
    await link.restart()
