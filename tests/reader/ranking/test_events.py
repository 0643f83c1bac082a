import itertools
import random
from datetime import UTC, datetime, timedelta

import pytest

from signaldesk.reader.events.grouping import group
from signaldesk.reader.events.reports import Report
from signaldesk.reader.models import Article
from signaldesk.reader.summaries import extractive
from tests.reader.ranking.made import candidate, reports

NOW = datetime(2026, 3, 25, tzinfo=UTC)


def pairs(labels, candidates):
    labelled = zip(labels, candidates, strict=True)
    return {frozenset((a.item_id, b.item_id)) for (x, a), (y, b) in itertools.combinations(labelled, 2) if x == y}


def together(*candidates):
    return len(set(group(candidates))) == 1


def two_reports(event="deal"):
    return [one for name, one in reports() if name == event][:2]


def test_most_reports_of_an_event_are_grouped_and_nothing_else_in_any_order():
    events, candidates = zip(*reports(), strict=True)
    found, true = pairs(group(candidates), candidates), pairs(events, candidates)
    assert found <= true
    assert len(found) >= 0.8 * len(true)
    shuffled = random.Random(1).sample(candidates, len(candidates))
    assert pairs(group(shuffled), shuffled) == found


def test_different_events_stay_apart_with_no_other_items_to_show_what_is_common():
    for (event, one), (other_event, other) in itertools.combinations(reports(), 2):
        assert event == other_event or not together(one, other), (one.title, other.title)


@pytest.mark.parametrize(
    "change",
    [
        {"decision": "review"},
        {"published_at": NOW - timedelta(days=4)},
        {"source_name": "Wire", "url": "https://wire.invalid/2"},
        {"category": "观点评论"},
        {"title": "Weekly: Larkspur snapped up in Northwind's biggest deal"},
        {"summary": ""},
    ],
)
def test_what_keeps_alike_reports_apart(change):
    one, other = two_reports()
    one = one.model_copy(update={"published_at": NOW, "source_name": "Wire", "url": "https://wire.invalid/1"})
    assert together(one, other)
    assert not together(one, other.model_copy(update=change))


def test_one_aggregator_or_one_platform_can_carry_separate_reports():
    assert together(*(one.model_copy(update={"source_name": "Links"}) for one in two_reports()))
    assert together(*(one.model_copy(update={"url": f"https://a.invalid/{one.item_id}"}) for one in two_reports()))


def test_a_release_is_an_event_in_any_category_but_a_guide_to_it_is_not():
    one, other = (one.model_copy(update={"category": "工具实践"}) for one in two_reports("db4"))
    assert together(one, other)
    assert not together(one, other.model_copy(update={"title": "Tidepool 4.2 向量索引上手"}))


def test_a_beta_is_not_the_release():
    one, other = two_reports("db4")
    assert not together(one, other.model_copy(update={"title": other.title.replace("4.2", "4.2 Beta")}))


def test_a_vague_report_does_not_join_two_versions():
    one, other = two_reports("db4")
    vague = candidate("Tidepool 发布：支持向量索引", summary=one.summary, keywords=one.keywords)
    later = candidate("Tidepool 4.3 发布：支持向量索引", summary=one.summary, keywords=one.keywords)
    assert together(vague, later)
    labels = group([one, other, vague, later])
    assert labels[0] == labels[1] != labels[3]


def test_extractive_summaries():
    def summarised(title, text):
        return candidate(**extractive.summarize(Article(title=title, url="", text=text), "zh").summary.model_dump())

    funding = [summarised(one.title, "。".join([one.summary[:-1], *one.highlights])) for one in two_reports("funding")]
    assert together(*funding)
    wall = "To go on reading, accept our cookies. Our partners store cookies on your device to measure advertising."
    titles = ("Harbour bridge closes after a barge hits it", "Wheat harvest is the smallest in a decade")
    assert not together(*(summarised(title, wall) for title in titles))


def test_comparisons_grow_linearly_even_when_everything_is_alike(monkeypatch):
    compared = []
    monkeypatch.setattr(Report, "may_share_event", lambda one, other: compared.append(1))
    one = two_reports()[0]
    group([candidate(one.title, summary=one.summary) for _ in range(300)])
    assert 300 < len(compared) <= 6 * 300


@pytest.mark.parametrize(
    ("titles", "summary"),
    [
        (
            ("云杉发布 Lark-7 模型", "云杉推出 Lark-7 模型", "云杉暂停 Lark-7 模型"),
            "云杉的 Lark-7 模型有 90 万上下文。",
        ),
        (
            ("Spruce launches the Lark-7 bike", "Spruce unveils the Lark-7 bike", "Spruce recalls the Lark-7 bike"),
            "Spruce launches, unveils or recalls the Lark-7 bike, which goes 90 km on a charge.",
        ),
    ],
)
def test_a_reversal_is_another_event(titles, summary):
    launch, again, reversal = (
        candidate(title, summary=f"{summary} {' '.join(titles)}", keywords=["Lark-7"]) for title in titles
    )
    assert together(launch, again)
    assert not together(launch, reversal)
    assert together(reversal, candidate(reversal.title, summary=reversal.summary, keywords=["Lark-7"]))
