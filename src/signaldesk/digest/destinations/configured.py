"""The destinations that the settings name, and their channels."""

from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.digest import config
from signaldesk.digest.destinations.destination import Destination
from signaldesk.outbox.channels import Channel


def destinations(home: Home, settings: Settings) -> list[Destination]:
    config.load(home)
    return []


def channels(home: Home, settings: Settings) -> dict[str, Channel]:
    return {}
