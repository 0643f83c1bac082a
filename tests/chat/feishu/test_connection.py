import time

import pytest

from signaldesk.chat.feishu import backfill, intake
from signaldesk.chat.feishu.link import retry_wait
from signaldesk.core.errors import ServiceError
from tests.support.bot import Bot
from tests.support.desk import eventually


def reconnect(bot):
    opened = bot.feishu.sockets.opened
    bot.feishu.drop()
    eventually(lambda: bot.feishu.sockets.opened > opened and bot.status.state == "connected")


def answered(bot, *messages):
    eventually(lambda: all(map(bot.feishu.replies, messages)))
    bot.settle()
    return [reply.parent for reply in bot.feishu.sent()]


def test_a_message_is_stored_before_it_is_acknowledged_and_known_for_ever(bot, feishu):
    said = feishu.say("记一下 导出乱码")
    assert said.ack.code == 200 and bot.one("ingest_events").event_key == said.id
    bot.settle()
    bot.stop()
    bot.start()
    assert feishu.push_again(said).code == 200
    assert answered(bot, said) == [said.id] and len(bot.rows("work_items")) == len(bot.signals()) == 1


def test_a_failed_commit_is_acknowledged_as_failed_and_fetched_later(bot, feishu, monkeypatch):
    def full_disk(*_):
        monkeypatch.setattr(intake, "accept", accept)
        raise ServiceError("The disk is full.")

    accept = intake.accept
    monkeypatch.setattr(intake, "accept", full_disk)
    said = feishu.say("帮助")
    assert said.ack.code == 500 and answered(bot, said) == [said.id]


def test_a_silent_socket_is_dropped_when_pongs_stop(desk, feishu, short_waits):
    feishu.sockets.ping_interval = 0.2
    with Bot(desk, feishu) as bot:
        eventually(lambda: bot.status.last_pong_at)
        feishu.sockets.silence()
        said = feishu.say("帮助", wait=False)
        assert answered(bot, said) == [said.id] and feishu.sockets.opened > 1


def test_retries_are_quick_and_then_slow_for_ever(desk):
    desk.configure(FEISHU_LONG_CONNECTION_RETRY_BASE_SECONDS=2, FEISHU_LONG_CONNECTION_RETRY_MAX_ATTEMPTS=2)
    for failures, seconds in {1: 2, 2: 4, 3: 15, 4: 30, 10**6: 120}.items():
        assert 0.8 * seconds <= retry_wait(failures, desk.app.settings()) <= seconds


def test_it_comes_back_after_the_quick_attempts_have_failed(bot, feishu, monkeypatch):
    monkeypatch.setattr("signaldesk.chat.feishu.link._SLOW", 0.02)
    feishu.sockets.most = 0
    feishu.drop()
    eventually(lambda: bot.status.attempt > 4)
    assert bot.status.error_code == "too_many_connections"
    feishu.sockets.most = 50
    eventually(lambda: (status := bot.status).state == "connected" and not status.attempt and not status.error_code)


@pytest.mark.parametrize("skew", [0, -600, 600])
def test_the_first_start_replays_nothing_and_a_gap_loses_nothing(each_database, desk, feishu, short_waits, skew):
    feishu.skew = skew
    feishu.say("帮助", at=int(1000 * (time.time() + skew - 20)), push=False)
    with Bot(desk, feishu) as bot:
        first = feishu.say("帮助", "oc_ou_lin")
        bot.settle()
        assert not feishu.calls["history"] + feishu.calls["chats"]
        bot.stop()
        missed = [feishu.say("帮助", chat) for chat in ("oc_team", "oc_ou_lin", "oc_joined_meanwhile")]
        chatter = [feishu.say(f"闲聊 {n}", to_bot=False) for n in range(60)]
        feishu.say("帮助", deleted=True)
        bot.start()
        assert sorted(answered(bot, *missed)) == sorted(said.id for said in (first, *missed))
        eventually(lambda: len(bot.rows("work_items")) == 4 + len(chatter) and not bot.status.chats_behind)


def test_a_new_message_waits_for_the_missed_ones_before_it(bot, feishu):
    messages = [feishu.say("帮助")]
    bot.settle()
    bot.stop()
    messages.append(feishu.say("帮助"))
    feishu.latency = 0.4
    bot.start()
    messages.append(feishu.say("帮助"))
    assert answered(bot, *messages) == [said.id for said in messages]


def test_a_strangers_missed_messages_come_with_their_next(bot, feishu):
    missed = feishu.say("帮助", "oc_ou_new", "ou_new", push=False)
    reconnect(bot)
    assert answered(bot, next_ := feishu.say("帮助", "oc_ou_new", "ou_new")) == [missed.id, next_.id]


def test_replies_in_threads_are_fetched_too(bot, feishu):
    root = feishu.say("话题", to_bot=False, thread="omt_1", at=int(1000 * (time.time() - 3600)))
    missed = feishu.say("帮助", parent=root.id, thread="omt_1", push=False)
    reconnect(bot)
    assert answered(bot, missed) == [missed.id] and feishu.sent()[0].thread == "omt_1"


def test_only_a_finished_backfill_moves_the_cursor(bot, feishu):
    bot.ask("帮助")
    missed = [feishu.say(f"闲聊 {n}", to_bot=False, push=False) for n in range(55)][-1]
    feishu.fail("history", None, 99991672)
    reconnect(bot)
    assert "scopes" in eventually(lambda: bot.status.backfill_error) and bot.status.chats_behind == 1
    assert bot.ask("帮助") and feishu.calls["history"] == 2  # it holds nothing up, and is not asked again
    reconnect(bot)
    eventually(lambda: bot.rows("work_items", source_message_id=missed.id) and not bot.status.chats_behind)


def test_a_line_that_keeps_breaking_is_tried_slowly(bot, feishu):
    for _ in range(14):
        eventually(lambda: not bot.status.attempt)
        reconnect(bot)
    feishu.drop()
    assert eventually(lambda: bot.status.next_retry_at).timestamp() > time.time() + 5


def test_a_flapping_line_spends_a_bounded_number_of_calls(desk, feishu, short_waits, monkeypatch):
    monkeypatch.setattr(backfill.Budget, "MOST", 4)
    feishu.groups |= {f"oc_{n}" for n in range(10)}
    with Bot(desk, feishu) as bot:
        for _ in range(3):
            reconnect(bot)
            eventually(lambda: bot.status.chats_behind)
        missed = feishu.say("帮助", push=False)
        assert answered(bot, live := feishu.say("帮助")) == [missed.id, live.id]
        assert feishu.calls["history"] + feishu.calls["chats"] <= 4 + 1 and feishu.calls["bot"] == 1
