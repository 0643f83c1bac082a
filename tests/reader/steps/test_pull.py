import asyncio
import json
from pathlib import Path

import pytest
from aiohttp import web

from signaldesk.reader.runs.models import RunOptions
from signaldesk.reader.steps.pull import Puller
from tests.support.samples import TEASER, rss


def pull(desk, and_extract=False, **options):
    puller = Puller(desk.app.db, desk.home, desk.app.settings(), RunOptions(**options))
    return asyncio.run(puller.pull(and_extract=and_extract))


def titles(result):
    return sorted(item["title"] for item in json.loads(Path(result.paths[1]).read_bytes())["items"])


@pytest.mark.usefixtures("each_database")
def test_only_marking_consumes_and_a_run_knows_of_it(desk, server, model):
    everything = server.fill(3)
    assert titles(pull(desk)) == server.unread == everything
    assert titles(pull(desk, limit=2, mark_read=True)) == ["a001", "a002"] and server.unread == ["a000"]
    assert desk.consume().titles == ["a000"]
    assert (titles(pull(desk)), titles(pull(desk, include_read=True))) == ([], everything)


def test_only_what_was_extracted_is_marked(desk, freshrss, site):
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
    freshrss.add("whole"), freshrss.add("stub", url=site.serve("/stub", 500), html=TEASER)
    result = pull(desk, and_extract=True, mark_read=True)
    assert (freshrss.unread, result.marked_read, len(result.failures)) == (["stub"], 1, 1)


def test_a_body_past_the_limit_costs_only_its_item(desk, freshrss):
    freshrss.add("whole"), freshrss.add("huge", html="<br>" * 100_001)
    (failure,) = pull(desk, and_extract=True, mark_read=True).failures
    assert freshrss.unread == ["huge"] and "limit of 100,000" in failure


def test_marking_that_fails_is_reported_and_finished_later(desk, freshrss):
    freshrss.fill(2)
    freshrss.before["edit-tag"] = lambda: web.Response(status=400)
    assert "not confirmed" in pull(desk, mark_read=True).failures[0]
    freshrss.before.clear()
    pull(desk, mark_read=True)
    assert freshrss.unread == []


def test_subscribed_feeds_are_pulled_too(desk, site):
    desk.subscribe(site.serve("/feed", rss("one", "two")))
    assert [titles(pull(desk, mark_read=True)) for _ in range(2)] == [["one", "two"], []]
    (kept,) = desk.home.root.glob("outputs/freshrss/items/consumed/*")
    assert len(json.loads(kept.read_bytes())["items"]) == 2
