import html
import json
import re
from functools import partial

import pytest

from signaldesk.clients.feishu.webhook import signature
from signaldesk.core import jobs
from signaldesk.digest.config import Config
from signaldesk.digest.destinations.feishu import Feishu
from signaldesk.digest.destinations.feishu_webhook import FeishuWebhook
from signaldesk.digest.models import Coverage, Section
from signaldesk.digest.picks.numbers import within
from signaldesk.worker.foreground import deliver, run_job
from tests.fakes.feishu import LOSE, nodes
from tests.fakes.feishu_webhook import TOKEN, FakeCustomBot
from tests.support.editions import TRAPS, edition, story


@pytest.fixture
def custom_bot(desk, short_waits):
    with FakeCustomBot() as bot:
        desk.configure(bot)
        yield bot


def send(desk, place, stories):
    whole = edition().model_copy(update={"sections": [Section(key="news", stories=stories)], "review": []})
    with desk.app.db.writing() as conn:
        ids = place.send(conn, whole, [])
    deliver(desk.app, ids)
    return ids


def long_digest():
    links = [
        Coverage(item_id=str(n), title="", url=f"https://copy.invalid/{n}/{'x' * 1500}", source_name="转载")
        for n in range(20)
    ]
    stories = [story(n, summary=f'第{n}篇"开头。' + "很长的摘要。" * 60 + f"第{n}篇结尾。") for n in range(1, 61)]
    return [*stories, story(61, summary="巨" * 9000, also_reported_by=links)]


def assert_whole(messages):
    for n in range(1, 61):
        (holder,) = [text for text in messages if f"第{n}篇结尾" in text]
        assert f"{n}. 标题 {n}" in holder
    everything = "".join(messages)
    assert everything.count("巨") == 9000 and everything.count("copy.invalid") == 20 and len(messages) > 3


def test_a_long_digest_is_split_between_stories_and_each_has_its_button(desk, feishu):
    ids = send(desk, Feishu(Config(), ["oc_team"]), long_digest())
    assert_whole([card.text for card in feishu.sent()])
    assert [label for card in feishu.sent() for label in card.buttons] == [f"精选 {n}" for n in range(1, 62)]
    assert (
        send(desk, Feishu(Config(title="改了标题" * 20), ["oc_team"]), [story(1)])
        == ids
        == list(range(1, len(feishu.sent()) + 1))
    )
    assert not feishu.refusals


def test_the_custom_bot_gets_it_signed_and_whole(desk, custom_bot, monkeypatch):
    monkeypatch.setattr("signaldesk.digest.destinations.feishu_webhook.FeishuWebhookChannel.interval", 0.21)
    custom_bot.faults = [11232]
    for _ in range(2):
        send(desk, FeishuWebhook(Config()), long_digest())
    assert_whole([json.dumps(post, ensure_ascii=False) for post in custom_bot.posts])
    assert signature(1700000000, "secret") == "fiWS2+gh28DOydAv7hzONH/mDn9+b1Y4Y5ivXWXy8vA="


@pytest.mark.parametrize(("fault", "status", "posts"), [(LOSE, "unknown", 1), (19021, "failed", 0)])
def test_the_custom_bots_faults_are_shown_without_its_address(desk, custom_bot, fault, status, posts):
    custom_bot.faults = [fault]
    send(desk, FeishuWebhook(Config()), [story(1)])
    (row,) = desk.json("outbox", "list")["items"]
    assert (row["status"], len(custom_bot.posts)) == (status, posts) and TOKEN not in str(row)


def test_others_text_stays_text_in_a_card(desk, feishu):
    titles = [*TRAPS, "<at id=all></at>"]
    send(
        desk, Feishu(Config(), ["oc_team"]), [story(n, title=title, summary=title) for n, title in enumerate(titles, 1)]
    )
    marked = "\n".join(
        node["content"] for card in feishu.sent() for node in nodes(card.content) if node.get("tag") == "markdown"
    )
    shown = re.findall(r"^\[([^\[\]<>*_~`]*)\]\(https://news\.invalid/\d+\)$", marked, re.M)
    assert list(map(html.unescape, shown)) == [f"{n}. {title}" for n, title in enumerate(titles, 1)]
    assert not any("<" in card.raw for card in feishu.sent())


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("精选 1 3", [1, 3]),
        ("精选２、５", [2, 5]),
        ("精选①③", [1, 3]),
        ("帮我收藏一下第一篇和第3篇", [1, 3]),
        ("日报第4条帮我存到知识库", [4]),
        ("2-4 这三条精选", [2, 3, 4]),
        ("精选前三条", [1, 2, 3]),
        ("精选 一 三", [1, 3]),
        ("pick 2 and 6 from today's digest", [2, 6]),
        ("save the second story", [2]),
        ("精选讲 GPT-5 的", []),
        ("精选 5个技巧", []),
        ("精选 1月3日的第2条", []),
        ("除了第2条都精选", []),
        ("取消精选 3", []),
        ("文章存了 5 秒", []),
        ("don't save 2", []),
        ("精选" + "1" * 400 + "x", []),
    ],
)
def test_the_numbers_in_a_request(text, numbers):
    assert within(text) == numbers


@pytest.fixture
def published(bot, desk, room):
    """Publishes to one group."""
    desk.configure(FEISHU_DIGEST_CHAT_ID="oc_team")

    def published(*titles, date=None):
        room.consume(*titles)
        room.publish()
        if date:
            bot.update("editions", date=date)
        return bot.feishu.sent()[-1]

    return published


def finish_picks(bot):
    def claim(job, placement):
        with bot.db.writing() as conn:
            jobs.claim(conn, job.id, placement.executor_id)
        return job.id

    bot.settle()
    for job in bot.rows("jobs", state="queued"):
        run_job(bot.app, partial(claim, job))
    bot.settle()


def test_a_pick_means_the_edition_that_was_seen(each_database, bot, feishu, published):
    assert "No digest" in bot.ask("精选 1").text
    older, newer = published("m old", date="2020-01-01"), published("m new")
    assert "m new" in bot.ask("精选 1").text and "m old" in bot.ask("pick 1", to_bot=False, parent=older.id).text
    assert "no story 7" in bot.ask("精选 1 7").text and "could not tell" in bot.ask("精选 1月3日的第1条").text
    assert "No digest" in bot.ask("精选 1", "oc_other").text
    assert "Already" in feishu.click(newer, newer.buttons["Pick 1"]).data["toast"]["content"]
    assert {row.given_by for row in bot.rows("feedback")} == {"feishu:ou_lin"}
    finish_picks(bot)
    reports = [said.text for said in feishu.sent() if said.text.startswith("Picks from")]
    assert len(reports) == 2 == len(bot.rows("picks")) and all("The note is written" in text for text in reports)


def test_a_pick_that_fails_is_reported_and_can_be_made_again(bot, feishu, desk, model, published):
    card = published("m one")
    desk.configure(LLM_API_KEY="wrong")
    feishu.click(card, card.buttons["Pick 1"])
    finish_picks(bot)
    assert "No note was written" in feishu.replies(card)[-1].text and model.url not in feishu.replies(card)[-1].text
    desk.configure(model)
    assert "Picked 1" in bot.ask("精选 1").text


def test_a_public_chat_cannot_pick_what_it_was_not_shown(bot, desk, published):
    desk.write(desk.home.digest_config, {"feishu": {"form": "public"}})
    assert list(published("m kept", "r for review").buttons) == ["Pick 1"] and "no story 2" in bot.ask("精选 2").text
