"""The sample files of `outputs/reference/`, made by the steps' own code so that they cannot drift from it."""

import tomllib
from datetime import date
from importlib.resources import files
from pathlib import Path

from signaldesk.core.home import Home
from signaldesk.core.settings import Language
from signaldesk.reader import filtering
from signaldesk.reader.models import Article, Extracted, Item, Summary
from signaldesk.reader.steps import delivery

_CONTEXT = {"interest_topics": ["知识管理", "阅读工作流"], "interest_keywords": ["RSS"], "source_tags": []}
_DAY = date(2026, 3, 25)


def samples(home: Home, language: Language) -> dict[Path, object]:
    criteria = filtering.default_criteria(language)
    made: dict[Path, object] = {}
    briefs = []
    for rank, sample in enumerate(
        tomllib.loads(files(__package__).joinpath("samples/reference.toml").read_text("utf-8"))["articles"], 1
    ):
        head, text = {"title": sample["title"], "url": sample["url"]}, "\n\n".join(sample["paragraphs"])
        html = "".join(f"<p>{paragraph}</p>" for paragraph in sample["paragraphs"])
        entry = Extracted(
            item=Item(item_id=sample["item_id"], source_name="Signaldesk 示例", content_html=html, **head),
            article=Article(text=text, markdown=text, **head),
        )
        summary = Summary(**head, **sample["summary"])
        verdict = filtering.decide(criteria, summary, entry.item, entry.article)
        path = home.reference / "extracted" / f"{sample['item_id']}.extracted.json"
        briefs.append(
            delivery.candidate(entry, summary, verdict, criteria, {}, language, extracted_path=path, rank=rank)[1]
        )
        made[path] = entry
        made[home.root / "outputs" / "freshrss" / "candidates" / "batch" / f"item-{rank:02d}.{delivery.INPUT}"] = (
            briefs[-1]
        )
        if rank == 1:
            made[home.reference / "summary" / "result.json"] = summary
            made[home.reference / "summary" / "result.loop.json"] = summary
            made[home.reference / "filter" / "filter-decision.json"] = verdict
    made[home.reference / "filter" / "filter-context.json"] = _CONTEXT
    made[home.reference / "candidates" / delivery.PAYLOAD] = delivery.payload(briefs, _DAY, language, sort_by_rank=True)
    return made
