"""Everything that a run fixes when it is created, so that resuming it gives the same digest."""

from pydantic import Field

from signaldesk.core.settings import Language
from signaldesk.reader.filtering import Criteria
from signaldesk.reader.runs.models import RunOptions
from signaldesk.reader.sources.models import FeedAddress
from signaldesk.reader.taste import Taste


class RunInputs(Criteria):
    """No login or key is among them. Those are read afresh, so that a run can resume once one is mended."""

    options: RunOptions
    since: float | None
    feeds: list[FeedAddress]
    feeds_were_given: bool
    uses_server: bool
    uses_model: bool
    language: Language
    instructions: str
    max_article_chars: int
    context_was_given: bool = False
    started_by: str | None = None
    taste: Taste = Field(default_factory=dict)
