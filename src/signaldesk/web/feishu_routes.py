"""Setting up the Feishu bot, and seeing how it is."""

from fastapi import APIRouter

from signaldesk.app import App
from signaldesk.chat.feishu import config, operating
from signaldesk.chat.feishu.link import Link
from signaldesk.chat.feishu.status import Config, Status, Tested
from signaldesk.chat.models import Id
from signaldesk.core.paging import Page
from signaldesk.office.world import binding
from signaldesk.web.common import Paged


def router(app: App, link: Link) -> APIRouter:
    routes = APIRouter(prefix="/feishu")

    @routes.get("/config")
    async def get_config() -> Config:
        """Never with the secret."""
        return await link.config()

    @routes.post("/config")
    async def save_config(login: config.Login) -> Config:
        """The secret is stored encrypted, and the connection starts anew. This login wins over the settings'."""
        await operating.save(app.db, app.home, app.settings, link, login)
        return await link.config()

    @routes.delete("/config")
    async def forget_config() -> Config:
        await operating.forget(app.db, link)
        return await link.config()

    @routes.post("/test-connection")
    async def test_connection() -> Tested:
        """Asks Feishu for a token and for the bot. `ok` also takes a working connection."""
        return await link.test()

    @routes.get("/long-connection/status")
    async def get_status() -> Status:
        return await link.status()

    @routes.post("/long-connection/restart")
    async def restart() -> Status:
        await operating.restart(link)
        return await link.status()

    @routes.get("/people")
    def list_people(paging: Paged) -> Page[binding.Sender]:
        """Those who have written or been mentioned, the latest first."""
        with app.db.reading() as conn:
            return binding.senders(conn, paging)

    @routes.post("/people/{person_id}")
    def bind_person(person_id: Id, given: binding.Binding) -> binding.Sender:
        with app.db.writing(durable=True) as conn:
            return binding.bind(conn, person_id, given)

    return routes
