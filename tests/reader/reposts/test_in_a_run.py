import asyncio
import random
from pathlib import Path

import pytest
import sqlalchemy as sa

from signaldesk.reader import extracted
from signaldesk.reader.reposts.store import fingerprint_keys, fingerprints
from signaldesk.worker.executor import Executor
from tests.fakes.model import SUMMARY, completion, error
from tests.support.articles import CHINESE, ENGLISH
from tests.support.reposting import Post, buried, framed
from tests.support.samples import rule

pytestmark = pytest.mark.usefixtures("each_database")

POST = CHINESE[0]
COPY = framed(POST, random.Random(0))._replace(title="夜里的图书馆")
SHORTER = COPY._replace(text="\n".join(POST.lines[:5]))


@pytest.fixture
def add(freshrss):
    def add(post, feed=1, **fields):
        fields = {"url": f"https://feed{feed}.invalid/{len(freshrss.entries)}", **fields}
        freshrss.add(post.title, feed=feed, html=post.html, **fields)

    return add


def reporters(result, title):
    return sorted(other.source_name for other in result.candidate(title).also_reported_by)


def test_copies_cost_no_call_and_are_consumed_with_the_fullest(desk, freshrss, model, add):
    add(buried(SHORTER, None), feed=1)
    add(POST, feed=2)
    add(POST._replace(title="再发一次"), feed=2)
    add(CHINESE[1], feed=3)
    result = desk.consume()
    assert result.titles == sorted(model.titles) == sorted([POST.title, CHINESE[1].title])
    assert reporters(result, POST.title) == ["Feed 1", "Feed 2"]
    copies = [item for item in result.report.items if item.outcome == "duplicate"]
    assert len(copies) == result.status.stats.duplicate == 2
    assert all(POST.title in item.reason and result.candidate(POST.title).item_id in item.reason for item in copies)
    assert freshrss.unread == desk.consume().titles == []


def test_a_copy_by_address_follows_its_original_when_that_is_a_repost(desk, model, add):
    add(SHORTER, feed=1, url="https://site.invalid/a?spm=1.2&id=7&utm_source=rss")
    add(SHORTER, feed=2, url="http://site.invalid/a?id=7&from=timeline#wechat_redirect")
    add(POST, feed=3)
    result = desk.consume()
    assert reporters(result, POST.title) == ["Feed 1", "Feed 2"]
    assert (
        sum("extracted" in artifact.name for artifact in desk.app.runs.artifacts(result.status.run_id).artifacts) == 2
    )


def test_what_was_delivered_is_remembered_for_thirty_days(desk, model, add):
    def age(days):
        with desk.app.db.writing() as conn:
            conn.execute(fingerprints.update().values(at=fingerprints.c.at - days * 86_400))

    def stored():
        with desk.app.db.reading() as conn:
            return [len(set(conn.scalars(sa.select(table.c.id)))) for table in (fingerprints, fingerprint_keys)]

    desk.configure(SIGNALDESK_LANGUAGE="en")
    add(POST)
    first = desk.consume().status.run_id
    age(29)
    add(COPY, feed=2)
    assert desk.run().outcomes == {COPY.title: "duplicate"}
    (item,) = desk.consume().report.items
    assert (item.outcome, len(model.calls), stored()) == ("duplicate", 1, [1, 1])
    assert first in item.reason and f"A copy of “{POST.title}”" in item.reason
    age(2)
    add(COPY, feed=3)
    assert (desk.consume().titles, stored()) == ([COPY.title], [1, 1])


def test_neither_a_preview_nor_a_dropped_article_hides_a_later_copy(desk, model, add):
    add(POST)
    assert desk.run().titles == [POST.title]
    desk.write(desk.home.rules, [rule("all", "keep"), rule("no", "drop", ("item.title", "eq", POST.title))])
    assert desk.consume().outcomes == {POST.title: "drop"}
    add(COPY, feed=2)
    assert desk.consume().titles == [COPY.title]


def test_include_read_gives_a_delivered_story_again_but_once(desk, model, add):
    add(POST)
    desk.consume()
    add(SHORTER, feed=2)
    assert desk.consume(include_read=True).outcomes == {POST.title: "keep", SHORTER.title: "duplicate"}


@pytest.mark.parametrize("also", [(), (("summary.category", "eq", "方法论"),)], ids=["muted", "dropped once read"])
def test_a_story_outlives_its_fullest_copy(desk, model, add, also):
    desk.write(desk.home.rules, [rule("all", "keep"), rule("no", "drop", ("item.source_name", "eq", "Feed 1"), *also)])
    add(POST, feed=1)
    add(SHORTER, feed=2)
    result = desk.consume()
    candidate = result.candidate(SHORTER.title)
    assert (result.outcomes, len(model.calls)) == ({POST.title: "duplicate", SHORTER.title: "keep"}, 1)
    assert (candidate.summary, candidate.url) == (SUMMARY["summary"], "https://feed2.invalid/1")
    add(SHORTER, feed=3)
    assert desk.consume().outcomes == {SHORTER.title: "duplicate"}


def test_a_copy_by_address_can_outlive_the_fullest_too(desk, model, add):
    desk.write(
        desk.home.rules,
        [rule("no", "drop", ("item.source_name", "eq", "Feed 1"), ("summary.category", "eq", "方法论"))],
    )
    add(COPY, feed=1, url="https://site.invalid/a")
    add(SHORTER, feed=2, url="https://site.invalid/a")
    (candidate,) = desk.consume().payload.candidates
    assert (candidate.source_name, len(model.calls), len(desk.search("图书馆"))) == ("Feed 2", 1, 1)


def test_a_teaser_does_not_bring_back_what_was_dropped_when_read_in_full(desk, model, add):
    whole = ("article.quality_flags.is_truncated", "eq", False)
    desk.write(desk.home.rules, [rule("no", "drop", ("summary.category", "eq", "方法论"), whole)])
    add(POST, feed=1)
    add(POST.with_lines(*POST.lines[:2], "阅读全文"), feed=2, url="")
    assert sorted(item.outcome for item in desk.consume().report.items) == ["drop", "duplicate"]


@pytest.mark.parametrize("one_address", [True, False])
def test_the_whole_article_still_comes_after_its_blocked_teaser(desk, model, site, add, one_address):
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
    url, post = site.serve("/a", 403), ENGLISH[0]
    teaser = post.with_lines(f"{post.lines[0]} …")
    add(teaser, feed=1, url=url)
    assert desk.consume().candidate(post.title).labels == ["blocked"]
    add(teaser, feed=2, url=url)
    assert desk.consume().outcomes == {post.title: "duplicate"}
    add(post, feed=3, **({"url": url} if one_address else {}))
    assert desk.consume().outcomes == {post.title: "keep"}
    add(teaser, feed=4, url=site.serve("/b", 403))
    assert desk.consume().outcomes == {post.title: "duplicate"}


def test_a_resumed_run_does_not_pay_for_a_story_delivered_meanwhile(desk, freshrss, model, add):
    add(POST, feed=1)
    add(SHORTER, feed=2)
    model.script = lambda text, body: error(402, "Insufficient Balance")
    stopped = desk.consume()
    assert stopped.outcomes == {POST.title: "failed", SHORTER.title: "duplicate"}
    model.script = lambda text, body: None
    assert desk.consume(limit=1).titles == [SHORTER.title]  # the newer
    model.calls.clear()
    assert set(desk.resume(stopped).outcomes.values()) == {"duplicate"}
    assert model.calls == freshrss.unread == []


def test_two_runs_at_once_deliver_a_story_once(desk, freshrss, model, add):
    add(POST, feed=1)
    add(COPY, feed=2)

    async def until_both_ask(text, body):
        while len(model.calls) < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    model.script = until_both_ask
    create = desk.creator(mark_read=True, limit=1)

    async def both(executor, ids):
        await asyncio.gather(*map(executor.run, ids))

    with Executor(desk.app) as executor:
        ids = [create(executor.placement) for _ in range(2)]
        asyncio.run(both(executor, ids))
    results = list(map(desk.result, ids))
    assert sorted(outcome for result in results for outcome in result.outcomes.values()) == ["duplicate", "keep"]
    assert (sum(len(result.titles) for result in results), freshrss.unread) == (1, [])


@pytest.mark.parametrize("one_address", [True, False])
def test_a_story_that_went_out_unsummarised_hides_no_copy(desk, model, add, one_address):
    fields = {"url": "https://site.invalid/a"} if one_address else {}
    model.script = lambda text, body: completion("no json") if text.startswith(POST.title) else None
    add(POST, feed=1, **fields)
    add(CHINESE[1], feed=1)
    assert desk.consume(max_retries=0).candidate(POST.title).error
    model.script = lambda text, body: None
    add(POST, feed=2, **fields)
    assert desk.consume().candidate(POST.title).summary == SUMMARY["summary"]
    add(POST, feed=3, **fields)
    assert desk.consume().outcomes == {POST.title: "duplicate"}


def test_a_day_of_middling_articles_sends_under_three_quarters_of_its_text(desk, model, add):
    rng = random.Random(0)

    def written(size):
        sentences = ("".join(chr(0x5000 + rng.randrange(3000)) for _ in range(49)) for _ in range(size // 50))
        return Post(f"长{size}字的文章", "。\n".join(sentences))

    posts = [written(size) for size in (1500, 2500, 3000, 4000, 5000, 6000, 7000)]
    day = [*posts, *(framed(post, rng) for post in posts[1:3]), Post("空", "")]
    for feed, post in enumerate(day, 1):
        add(post, feed=feed, url="")
    desk.consume()
    sent = sum(len(message["content"]) for call in model.calls for message in call["messages"])
    assert len(model.calls) == len(posts)
    assert sent < 0.75 * sum(len(post.text) for post in day)


def test_a_teaser_that_outlives_the_fullest_has_the_whole_text_in_its_file(desk, model, add):
    async def slowly(text, body):
        await asyncio.sleep(0.2)

    model.script = slowly
    desk.write(
        desk.home.rules,
        [rule("no", "drop", ("item.source_name", "eq", "Feed 1"), ("summary.category", "eq", "方法论"))],
    )
    add(POST, feed=1)
    add(POST.with_lines(*POST.lines[:2], "阅读全文"), feed=2, url="")
    (candidate,) = desk.consume().payload.candidates
    (entry,) = extracted.read(Path(candidate.extracted_path))
    assert candidate.source_name == "Feed 2" and POST.lines[-1] in entry.article.text
