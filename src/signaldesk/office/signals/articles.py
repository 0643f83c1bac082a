"""Kept articles that match a project become its signals."""

import re

from signaldesk.core.db import Database
from signaldesk.office.signals import store
from signaldesk.office.signals.models import Noticed, Report
from signaldesk.office.world import store as world
from signaldesk.office.world.models import Project
from signaldesk.reader.models import Item
from signaldesk.reader.runs import store as runs
from signaldesk.reader.sources.items import article_key
from signaldesk.rules.operators import mentions

_DEED = re.compile(
    r"(?:项目|改版|重构|升级|优化|建设|[一二三]期| project| redesign| rollout| migration| ?v?\d(?:\.\d)?)+$", re.I
)


def _terms(project: Project) -> list[str]:
    """Its keywords, else its name. 支付重构 without its deed would match every article on payments."""
    core = _DEED.sub("", project.name)
    return project.keywords or [core if len(core) > 3 else project.name]


def match_run(db: Database, run_id: str) -> None:
    """Doing it again changes nothing."""
    with db.reading() as conn:
        projects = [(row.id, _terms(row)) for row in world.rows(conn, "projects") if row.status == "active"]
        rows = runs.items(conn, run_id, runs.run_items.c.outcome == "keep") if projects else []
    for row in rows:
        item, summary = Item.model_validate(row.item), row.summarized["summary"] or {}
        subjects = [item.title, *summary.get("keywords", ()), *summary.get("topics", ())]
        if matched := [id_ for id_, terms in projects if mentions([*subjects, summary.get("summary", "")], terms)]:
            is_central = any(mentions(subjects, terms) for _, terms in projects)
            noticed = Noticed(title=item.title, type="article", priority="low", confidence=0.8 if is_central else 0.5)
            report = Report(work_item_id=None, url=item.url, text=summary.get("summary", ""))
            with db.writing() as conn:
                if signal_id := store.add(conn, noticed, report, chat=None, origin_key=article_key(item)):
                    store.link(conn, signal_id, matched)
