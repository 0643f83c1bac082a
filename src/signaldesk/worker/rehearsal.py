"""A replay's stage: the real configs and kernel, on a scratch database, with no way out."""

import tempfile
from pathlib import Path

from signaldesk.app import App
from signaldesk.chat.dispatcher import Dispatcher
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.office import replay
from signaldesk.office.kernel import Kernel
from signaldesk.worker.executor import Executor


async def rehearse(app: App, path: Path, *, with_model: bool) -> replay.Replayed:
    lines, real = replay.read_lines(path), app.settings()
    kept = (
        "signaldesk_language",
        "signaldesk_timezone",
        *(("llm_", "openai_", "openclaw_routing") if with_model else ()),
    )
    values = {name: value for name, value in real if name.startswith(kept)}
    settings = Settings.model_validate({}).model_copy(update={"openclaw_routing_enabled": False} | values)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        App(Home(Path(folder)), settings) as scratch,
    ):
        replay.copy_world(app.db, scratch.db)
        kernel = Kernel(scratch.db, app.home, scratch.settings, offline=True)
        with Executor(scratch) as executor:
            async with Dispatcher(scratch.db, scratch.home, executor.id, kernel) as dispatcher:
                return await replay.replay(scratch.db, dispatcher, lines)
