"""One article, one model call."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated, get_args

from pydantic import BaseModel, BeforeValidator, Field

from signaldesk.clients.chat_completions import Fault
from signaldesk.core.home import Home
from signaldesk.core.settings import Language
from signaldesk.core.text import fold
from signaldesk.llm import prompts
from signaldesk.llm.fields import HAS_WORDS, Term, clip, clip_list
from signaldesk.llm.gateway import AskFailed, Gateway
from signaldesk.reader.models import Article, Category, Cut, Summarized, Summary
from signaldesk.reader.summaries.excerpt import excerpt

FUNCTION = "summarize_article"
_SMALLEST_BUDGET = 500
_CONTROL = (
    "Test your backups\n\nA backup is proven only by restoring it. Restore a few files each night, "
    "compare their checksums with the originals, and raise an alert when they differ."
)
_FORMAT = (
    'Reply in json: {"summary":"2-3 sentences","highlights":["3-5 points"],'
    '"keywords":["3-8 specific terms"],"topics":["1-4 broad subjects"],'
    f'"category":"one of {"|".join(get_args(Category))}",'
    '"worth_keeping":true if useful in a month else false,"reason":"why, 1 sentence"}'
)
# Asked to write English, models translate the categories too.
_CATEGORY_STEMS = {
    **dict.fromkeys(("方法", "method"), "方法论"),
    **dict.fromkeys(("工具", "教程", "实践", "tool", "tutorial"), "工具实践"),
    **dict.fromkeys(("技术", "tech"), "技术解析"),
    **dict.fromkeys(("观点", "opinion", "comment"), "观点评论"),
    **dict.fromkeys(("资讯", "新闻", "news"), "资讯"),
    **dict.fromkeys(("其他", "其它", "other"), "其他"),
}


def _category(value: object) -> object:
    if not isinstance(value, str) or "|" in value:  # the list of choices, echoed
        return value
    return next((name for stem, name in _CATEGORY_STEMS.items() if fold(value).startswith(stem)), value)


class SummaryReply(BaseModel):
    summary: Annotated[str, Field(min_length=1, max_length=1000), clip(1000), HAS_WORDS]
    highlights: Annotated[
        list[Annotated[str, Field(max_length=300), clip(300)]], Field(max_length=6), clip_list(6, terms=False)
    ]
    keywords: Annotated[list[Term], Field(max_length=10), clip_list(10, terms=True)]
    topics: Annotated[list[Term], Field(max_length=6), clip_list(6, terms=True)]
    category: Annotated[Category, BeforeValidator(_category)]
    worth_keeping: Annotated[bool, BeforeValidator(lambda value: {"是": True, "否": False}.get(str(value), value))]
    reason: Annotated[str, Field(max_length=300), clip(300)]


def default_prompt() -> str:
    return files(__package__).joinpath("prompt.txt").read_text("utf-8")


def load_instructions(home: Home, language: Language, path: Path | None = None) -> str:
    return prompts.load(path or home.summary_prompt, default_prompt(), language, _FORMAT)


async def summarize(
    gateway: Gateway,
    instructions: str,
    article: Article,
    budget: int,
    *,
    max_retries: int | None = None,
    subject: str | None = None,
) -> tuple[Summarized, bool]:
    """The result, and whether it came from the cache."""
    text = excerpt(article.text, article.markdown, budget)
    try:
        answer = await gateway.ask(
            FUNCTION, instructions, f"{article.title}\n\n{text}", SummaryReply, max_retries=max_retries, subject=subject
        )
    except AskFailed as error:
        if error.fault is Fault.TOO_LONG and len(text) // 2 >= _SMALLEST_BUDGET:
            return await summarize(
                gateway, instructions, article, len(text) // 2, max_retries=max_retries, subject=subject
            )
        raise
    result = Summarized(
        summary=Summary(title=article.title, url=article.url, **answer.value.model_dump()),
        summarizer=gateway.model.name,
        cut=Cut(article_chars=len(article.text), sent_chars=len(text)) if len(article.text) > budget else None,
    )
    return result, answer.cached


async def try_control(gateway: Gateway, instructions: str) -> None:
    """Summarise an article that no working model fails on. If it raises, the fault is not in the user's articles."""
    await gateway.ask("check_summaries", instructions, _CONTROL, SummaryReply, use_cache=False)
