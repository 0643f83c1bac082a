import asyncio
import os

import pytest
from hypothesis import settings as hypothesis_settings
from mcp import Client, StdioServerParameters

from signaldesk.app import App
from signaldesk.core.settings import NAMES
from signaldesk.office.sheets import transfer
from tests.fakes.feishu import FakeFeishu
from tests.fakes.greader import FakeGReader
from tests.fakes.ima import FakeIma
from tests.fakes.model import FakeModel
from tests.fakes.openclaw import FakeOpenClaw
from tests.fakes.receiver import FakeReceiver
from tests.fakes.site import FakeSite
from tests.support import postgres
from tests.support.bot import Bot
from tests.support.desk import Desk, program
from tests.support.newsroom import Newsroom
from tests.support.office_desk import Office

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=int(os.environ.get("EXAMPLES", 100))
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name in NAMES or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SIGNALDESK_HOME", str(tmp_path / "家 home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def desk():
    with App() as app:
        desk = Desk(app)
        yield desk
        desk.close()


@pytest.fixture(scope="session")
def postgres_process():
    if (programs := postgres.find_programs()) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed (no initdb was found)")
    with postgres.server(programs) as server:
        yield server


@pytest.fixture(scope="session")
def postgres_server(postgres_process):
    return postgres_process.url


@pytest.fixture(params=["sqlite", "postgresql"])
def each_database(request, monkeypatch, clean_environment):
    if request.param == "postgresql":
        monkeypatch.setenv("SIGNALDESK_DATABASE_URL", postgres.new_database(request.getfixturevalue("postgres_server")))


@pytest.fixture
def site():
    with FakeSite() as site:
        yield site


@pytest.fixture
def other_site():
    with FakeSite() as site:
        yield site


@pytest.fixture
def model(desk):
    with FakeModel() as model:
        desk.configure(model)
        yield model


@pytest.fixture
def freshrss(desk):
    with FakeGReader() as server:
        desk.configure(server)
        yield server


@pytest.fixture(params=["freshrss", "miniflux"])
def server(request, desk):
    with FakeGReader(request.param) as server:
        desk.configure(server)
        yield server


@pytest.fixture
def ima(desk):
    with FakeIma() as ima:
        desk.configure(ima)
        yield ima


@pytest.fixture
def openclaw(desk):
    with FakeOpenClaw() as gateway:
        desk.configure(gateway)
        yield gateway


@pytest.fixture
def feishu(desk):
    with FakeFeishu() as feishu:
        desk.configure(feishu, FEISHU_LONG_CONNECTION_RETRY_BASE_SECONDS=0.02)
        yield feishu


@pytest.fixture
def bot(desk, feishu, short_waits):
    with Bot(desk, feishu) as bot:
        yield bot


@pytest.fixture
def office(desk):
    """With an empty world."""
    with Office(desk) as office:
        yield office


@pytest.fixture
def team(office):
    """With the sample team."""
    transfer.import_files(office.db, transfer.sample())
    return office


@pytest.fixture
def room(desk, freshrss, model):
    with FakeReceiver() as receiver:
        yield Newsroom(desk, freshrss, model, receiver)


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr("signaldesk.llm.gateway._backoff", lambda tries: 0.01)
    monkeypatch.setattr("signaldesk.outbox.sender.backoff", lambda attempts: 0.01)
    monkeypatch.setattr("signaldesk.worker.reception._UPKEEP_SECONDS", 0.05)
    monkeypatch.setattr("signaldesk.clients.feishu.faults._WAITS", (0.01, 0.01))
    monkeypatch.setattr("signaldesk.chat.dispatcher._FIRST_WAIT", 0)
    monkeypatch.setattr("signaldesk.notes.ima.once.SETTLE_SECONDS", 0.2)
    monkeypatch.setattr("signaldesk.notes.ima.channel.ImaChannel.interval", 0)


@pytest.fixture
def over_mcp(desk):
    """Runs `conversation(call)` against one `summary-mcp` process, with a bare environment."""

    def over_mcp(conversation, **environment):
        async def main():
            server = StdioServerParameters(
                command=program("summary-mcp"), env={"SIGNALDESK_HOME": str(desk.home.root), **environment}
            )
            async with Client(server) as client:

                async def call(tool, *, fails=False, **arguments):
                    result = await client.call_tool(tool, arguments)
                    assert result.is_error == fails, result.content
                    return result.content[0].text if fails else result.structured_content

                call.client = client
                return await conversation(call)

        return asyncio.run(main())

    return over_mcp
