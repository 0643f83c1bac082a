"""The worker that an MCP server starts for itself."""

import os
import sys

# Leave the starter's process tree, which its client may kill as a whole.
if sys.platform != "win32" and os.fork():
    os._exit(0)

from signaldesk.core.startup import tune_interpreter

tune_interpreter()

from signaldesk.app import App  # noqa: E402
from signaldesk.worker.loop import work  # noqa: E402

with App() as app:
    work(app, self_started=True)
