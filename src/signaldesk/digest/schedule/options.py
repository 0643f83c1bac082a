"""`configs/schedule.json`: how the scheduled run is made."""

from typing import Annotated

from pydantic import Field

from signaldesk.core.errors import InputError, validated
from signaldesk.core.files import read_json
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.digest.config import Group
from signaldesk.reader.runs import start
from signaldesk.reader.runs.models import Limit, MaxRetries, RunOptions, Timeout

_DEFAULT = RunOptions()


class Options(Group):
    limit: Limit = _DEFAULT.limit
    since: str | None = None
    folder: str | None = None
    timeout_seconds: Timeout = _DEFAULT.timeout_seconds
    max_retries: MaxRetries = _DEFAULT.max_retries
    # The wait before each resume of a run that failed.
    resume_after_seconds: list[Annotated[float, Field(ge=0, le=86_400)]] = Field(default=[10, 60, 300], max_length=20)

    def for_run(self) -> RunOptions:
        return RunOptions(mark_read=True, **self.model_dump(exclude={"resume_after_seconds"}))


def load_options(home: Home, settings: Settings) -> Options:
    options = validated(Options, read_json(home.schedule) if home.schedule.exists() else {}, home.schedule)
    if options.since:
        try:
            start.parse_since(options.since, settings.timezone)
        except InputError as error:
            raise InputError(f"{home.schedule}: {error}") from None
    return options
