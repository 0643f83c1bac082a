"""A run and an edition for each day. Rows are written as a run leaves them, and judged by the real rules."""

import random
import time
from collections import Counter
from datetime import UTC, datetime
from unittest.mock import patch

from benchmarks.year import prose
from signaldesk.core import jobs
from signaldesk.core.text import fingerprint
from signaldesk.digest import config
from signaldesk.digest.editions import publishing
from signaldesk.digest.editions.composing import Composer
from signaldesk.knowledge import store as knowledge
from signaldesk.knowledge.models import Document
from signaldesk.llm import store as llm
from signaldesk.reader import candidates, feedback, filtering, ledger
from signaldesk.reader.models import SECTIONS, Article, Item, QualityFlags, Standing, Summarized, Summary
from signaldesk.reader.runs import start, store, views
from signaldesk.reader.runs.models import STAGES, RunOptions, StageState, Stats
from signaldesk.reader.sources import store as feeds
from signaldesk.reader.sources.models import FeedAddress, SourceReport
from signaldesk.reader.summaries.by_model import FUNCTION
from signaldesk.terms import store as terms
from signaldesk.terms.index import Index

DAY = 86_400
MODEL = "deepseek-chat"
_STAGE_SECONDS = (6, 9, 41, 0.4, 0.6, 1.1)
_INTERESTS = prose.SUBJECTS[6:8]
_FAILING = "It answered HTTP 503."


def fill(desk, sizes, site):
    app, settings = desk.app, desk.app.settings()
    desk.write(desk.home.context, {"interest_keywords": _INTERESTS})
    folders = ["人工智能", "后端", "前端", "数据", "产品"]
    addresses = [
        FeedAddress(url=f"{site}/{number}/rss", title=name, folder=random.choice(folders))
        for number, name in enumerate(prose.feeds(sizes.feeds))
    ]
    with app.db.writing() as conn:
        feeds.register(conn, addresses, subscribe=True)
        for number, address in enumerate(addresses):
            feeds.record_success(conn, feeds.feed_id(address.url))
            if number % 20 == 7:
                feeds.record_failure(conn, feeds.feed_id(address.url), _FAILING, DAY, had_its_turn=True)
    inputs = start.prepare(app.db, app.home, settings, RunOptions(mark_read=True, limit=sizes.largest_run))
    year = _Year(app.home, settings, inputs.model_copy(update={"uses_model": True}))
    each, extra = divmod(sizes.articles - sizes.largest_run, sizes.days - 1)
    counts = [each + (day < extra) for day in range(sizes.days - 1)]
    for day in range(0, len(counts) - 1, 2):
        moved = random.randint(-each // 3, each // 3)
        counts[day : day + 2] = counts[day] + moved, counts[day + 1] - moved
    counts.insert(sizes.days // 10, sizes.largest_run)
    first = time.time() - (sizes.days - 1) * DAY - 300
    for day, count in enumerate(counts):
        with patch("time.time", lambda day=day: first + day * DAY + 60), app.db.writing() as conn:
            year.add_day(conn, first + day * DAY, count, with_feedback=day < sizes.days - 1)
    Index(app.db, app.home, inputs.vocabulary).refresh()


class _Year:
    def __init__(self, home, settings, inputs):
        self.home, self.zone, self.inputs = home, settings.timezone, inputs
        self.composer = Composer(home, settings, config.load(home))
        self.verdicts = {}

    def add_day(self, conn, at, count, *, with_feedback):
        moment = datetime.fromtimestamp(at, self.zone)
        run_id, day = f"{moment:%Y%m%d-%H%M%S}-{random.getrandbits(24):06x}", moment.date().isoformat()
        made = [self._article(run_id, position, at) for position in range(1, count + 1)]
        rows = [row for row, _ in made]
        delivered = [(row, text) for row, text in made if row["outcome"] != "drop"]
        best_first = sorted(delivered, key=lambda one: (one[0]["outcome"] != "keep", -one[0]["verdict"].priority))
        for rank, (row, _) in enumerate(best_first, 1):
            row.update(rank=rank, merit=Standing())
        self._run(conn, run_id, day, at, rows)
        conn.execute(store.run_items.insert(), rows)
        conn.execute(store.run_texts.insert(), [text for _, text in made])
        conn.execute(feeds.feed_entries.insert(), [_entry(row, text) for row, text in made])
        taken = [{name: row[name] for name in ("item_id", "run_id", "feed", "story")} for row in rows]
        conn.execute(ledger.ledger.insert(), [row | {"consumed_at": at} for row in taken])
        for number in range(count):
            llm.log(conn, _call(run_id, at + 15 + 40 * number / count), day)
        summaries = [(row["item_id"], row["summarized"].summary, text["article"]) for row, text in delivered]
        terms.record(
            conn, self.inputs.vocabulary, day, [terms.Keywords(i, s.title, s.keywords) for i, s, _ in summaries]
        )
        knowledge.put(
            conn,
            (
                Document(f"article:{i}", "article", s.title, s.url, a.text, " ".join(s.keywords))
                for i, s, a in summaries
            ),
        )
        publishing.publish(conn, self.composer, [])
        for row in store.items(conn, run_id, store.run_items.c.rank <= 4) if with_feedback else ():
            feedback.record(conn, views.candidate(self.home, row, []), random.choice(["pick", "pick", "dismiss"]))

    def _run(self, conn, run_id, day, at, rows):
        times = [datetime.fromtimestamp(at + sum(_STAGE_SECONDS[:n]), UTC) for n in range(len(STAGES) + 1)]
        stages = [
            StageState(name=name, status="success", started_at=times[n], finished_at=times[n + 1])
            for n, name in enumerate(STAGES)
        ]
        sources = [SourceReport(name=feed.title, url=feed.url) for feed in self.inputs.feeds]
        sources[7].status, sources[7].error = "failed", _FAILING
        stats = Stats(fetched=len(rows), sources_failed=1, **Counter(row["outcome"] for row in rows))
        jobs.create(conn, run_id, jobs.Kind.DIGEST_RUN, self.inputs, jobs.Placement())
        conn.execute(jobs.jobs.update().filter_by(id=run_id).values(state=jobs.State.DONE, attempt=1, created_at=at))
        store.create(conn, run_id, day, mark_read=True, debug_artifacts=False)
        ended = {"done": len(rows), "payload_at": at + 57}
        store.update(conn, run_id, stages=stages, stats=stats, sources=sources, **ended)

    def _article(self, run_id, position, at):
        feed, keywords, item_id = random.choice(self.inputs.feeds), prose.keywords(), fingerprint(run_id, position)
        about = keywords[:2]
        head = {"title": prose.title(about), "url": f"{feed.url.removesuffix('rss')}{item_id}"}
        published = datetime.fromtimestamp(at - random.randint(600, DAY), UTC)
        item = Item(item_id=item_id, source_name=feed.title, published_at=published, folders=[feed.folder], **head)
        said = prose.sentences(about, 8)
        article = Article(text="".join(said), quality_flags=QualityFlags(), **head)
        summary = Summary(
            summary="".join(said[:2]),
            highlights=said[2:5],
            keywords=keywords,
            topics=[feed.folder],
            category=random.choice(list(SECTIONS)),
            worth_keeping=random.random() < 0.3,
            reason=said[5],
            **head,
        )
        result = Summarized(summary=summary, summarizer=MODEL)
        article.quality_flags.is_low_content = is_thin = random.random() < 0.15
        # All that the default rules look at.
        case = is_thin, summary.category, summary.worth_keeping, frozenset(keywords).intersection(_INTERESTS)
        if case not in self.verdicts:
            verdict = filtering.judge(self.inputs, item, article, result)
            reason = candidates.reason(verdict, self.inputs.language)
            self.verdicts[case] = {"verdict": verdict, "outcome": verdict.decision, "reason": reason}
        key = {"run_id": run_id, "position": position}
        row = {
            "item_id": item_id,
            "feed": feeds.feed_id(feed.url),
            "story": item_id,
            "item": item,
            "summarized": result,
        }
        row |= {"extracted": True, "cached": False, "rank": None, "merit": None, **self.verdicts[case]}
        return key | row, key | {"raw": head, "content_html": f"<p>{article.text}</p>", "article": article}


def _entry(row, text):
    item, at = row["item"], row["item"].published_at.timestamp()
    return {
        "item_id": item.item_id,
        "feed_id": row["feed"],
        "sort_at": at,
        "published_at": at,
        "marks": [item.item_id] * 5 + [""],
        "entry": {"id": item.item_id, "link": item.url, "title": item.title, "author": None, "date": ""},
        "content_html": text["content_html"],
    }


def _call(run_id, at):
    if random.random() < 0.01:
        return llm.Call(run_id, FUNCTION, MODEL, at, 60, 0, 0, "timeout", "no answer within 60 s")
    tokens = random.randint(900, 3000), random.randint(150, 400)
    return llm.Call(run_id, FUNCTION, MODEL, at, random.uniform(1, 6), *tokens, None, "")
