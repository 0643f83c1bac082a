"""What flows through the reader: an item becomes an article, then a summary, then a candidate."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from signaldesk.rules.models import Decision, FilterDecisionResult

Category = Literal["方法论", "工具实践", "技术解析", "观点评论", "资讯", "其他"]

SECTIONS: dict[Category, str] = {
    "方法论": "methods",
    "工具实践": "tools_and_workflows",
    "技术解析": "technical_analysis",
    "观点评论": "opinions",
    "资讯": "news",
    "其他": "other",
}

MAX_TITLE = 300
MAX_NAME = 100
MAX_URL = 2048


class Item(BaseModel):
    item_id: str
    title: str
    url: str
    source_name: str = ""
    author: str | None = None
    published_at: datetime | None = None
    folders: list[str] = []
    content_html: str = ""
    # A post with no title or no link of its own has no fuller page behind it.
    self_contained: bool = False


class QualityFlags(BaseModel):
    is_low_content: bool = False
    is_truncated: bool = False
    is_paywalled: bool = False
    is_blocked: bool = False


class Article(BaseModel):
    title: str
    url: str
    quality_flags: QualityFlags = QualityFlags()
    origin: Literal["feed", "page"] = "feed"
    fetch_error: str | None = None
    # Last, because agents cut a long result at its end.
    text: str
    markdown: str = ""


class Extracted(BaseModel):
    item: Item
    article: Article


class Summary(BaseModel):
    title: str
    url: str
    summary: str
    highlights: list[str]
    keywords: list[str]
    topics: list[str]
    category: Category
    worth_keeping: bool
    reason: str


class Cut(BaseModel):
    """How much of a long article the model was shown."""

    article_chars: int
    sent_chars: int


class Summarized(BaseModel):
    """What came of summarising one article."""

    summary: Summary | None = None
    summarizer: str = "none"
    cut: Cut | None = None
    error: str | None = None


class OtherReport(BaseModel):
    item_id: str
    url: str
    source_name: str


class Standing(BaseModel):
    """What ranking found, beyond the rules' verdict. It is enough to rank a candidate among those of other runs."""

    why: list[str] = []
    interests: list[str] = []
    # From -1, like what the user dismissed, to 1, like what they picked; and the terms that make it so.
    affinity: float = 0
    affinity_terms: list[str] = []
    # The best candidate that reports the same event, unless this is it.
    same_event_as: str | None = None


class OpenClawCandidateInput(Standing, Summary):
    item_id: str
    rank: int
    decision: Decision
    reasons: list[str]
    labels: list[str]
    priority: int
    section_hint: str
    source_name: str
    published_at: datetime | None
    summarizer: str
    cut: Cut | None
    error: str | None
    extracted_path: str
    also_reported_by: list[OtherReport]

    @property
    def timestamp(self) -> float:
        return self.published_at.timestamp() if self.published_at else 0


class ArticleCandidateRecord(OpenClawCandidateInput):
    item: Item
    article: Article
    filter_result: FilterDecisionResult
