"""What a command does in its own process. It takes no other work."""

from collections.abc import Callable, Collection
from contextlib import AbstractAsyncContextManager, nullcontext

from signaldesk.app import App
from signaldesk.core.errors import ServiceError
from signaldesk.core.jobs import Placement
from signaldesk.outbox import store as outbox
from signaldesk.outbox.models import Sends
from signaldesk.worker.dispatch import wait_for
from signaldesk.worker.executor import Executor
from signaldesk.worker.stopping import run_until_stopped


def run_job(
    app: App,
    place: Callable[[Placement], str],
    watch: Callable[[str], AbstractAsyncContextManager[object]] = nullcontext,
) -> str:
    """Returns the job's id once it has ended. `watch` may show its progress."""

    async def work(executor: Executor, job_id: str) -> None:
        async with watch(job_id):
            try:
                await executor.run(job_id)
            except ServiceError as error:  # not even its failure could be stored
                advice = f"What {job_id} had done is kept: resume it, instead of starting anew."
                raise ServiceError(f"{error} {advice}") from None
            await wait_for(app, job_id, float("inf"))  # another process may be running it

    with Executor(app) as executor:
        job_id = place(executor.placement)
        run_until_stopped(work(executor, job_id))
    return job_id


def deliver(app: App, ids: Collection[int]) -> None:
    if ids:
        with Executor(app) as executor:
            run_until_stopped(app.sender(executor.id).deliver(set(ids)))


def send_now(app: App, send_id: int | None) -> Sends:
    """Retry one send, or with no id try all that wait. Returns them as they then stand."""
    with app.db.writing() as conn:
        if send_id is not None:
            outbox.retry(conn, send_id)
        ids = [row.id for row in outbox.unfinished(conn, None if send_id is None else {send_id})]
    deliver(app, ids)
    with app.db.reading() as conn:
        return Sends(items=list(outbox.by_id(conn, ids).values()))
