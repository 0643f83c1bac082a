import time

import pytest

from signaldesk.chat import receipts
from signaldesk.outbox import store as outbox
from tests.fakes.feishu import BOT, LOSE
from tests.support.desk import eventually


def tell(bot, text, to="feishu:oc_team"):
    with bot.db.writing() as conn:
        receipts.tell(conn, to, "key", text)
    bot.settle()


@pytest.mark.parametrize("fault", [LOSE, 99991400, 230020, 230049, 11232, 1500, 99991663, 230071])
def test_a_passing_fault_ends_in_one_reply(bot, feishu, fault):
    feishu.fail("reply", fault)
    assert bot.ask("帮助", thread="omt_1") and len(feishu.uuids) == 1 and feishu.calls["reply"] == 2


def test_a_throttled_reply_is_never_given_up_nor_overtaken(bot, feishu, monkeypatch):
    monkeypatch.setattr("signaldesk.outbox.sender._MOST_ATTEMPTS", 4)
    feishu.fail("reply", *[230020] * 6)
    messages = [feishu.say("帮助") for _ in range(2)]
    bot.settle()
    assert [reply.parent for reply in feishu.sent()] == [said.id for said in messages]


def test_a_reply_that_feishu_keeps_failing_on_lets_the_next_one_go(bot, feishu, monkeypatch):
    monkeypatch.setattr("signaldesk.outbox.sender._MOST_ATTEMPTS", 3)
    feishu.fail("reply", *[1500] * 3)
    feishu.say("帮助")
    assert bot.ask("帮助") and bot.rows("outbox")[0].status == "failed"


def test_a_burst_keeps_to_the_limit(bot, feishu):
    messages = [feishu.say("帮助") for _ in range(12)]
    bot.settle()
    assert [reply.parent for reply in feishu.sent()] == [said.id for said in messages] and not feishu.refusals
    assert feishu.calls["token"] == 1


def test_a_revoked_token_is_renewed(bot, feishu):
    feishu.tokens.clear()
    assert bot.ask("帮助") and bot.one("outbox").attempts == 1


def test_a_refused_reply_fails_visibly_and_holds_up_no_other(bot, feishu):
    feishu.fail("reply", 230028)
    feishu.say("帮助")
    assert bot.ask("帮助") and [row.status for row in bot.rows("outbox")] == ["failed", "sent"]
    assert "230028" in bot.status.send_error


@pytest.mark.parametrize("code", [99991672, 99991403])
def test_what_the_operator_must_mend_waits_for_a_restart(bot, feishu, code):
    feishu.fail("reply", code)
    said = feishu.say("帮助")
    assert str(code) in eventually(lambda: bot.status.send_error)
    bot.run(bot.link.restart())
    eventually(lambda: feishu.replies(said) and not bot.status.send_error)


def test_a_reply_to_a_recalled_message_goes_to_the_chat(bot, feishu):
    feishu.say("帮助", deleted=True)
    bot.settle()
    assert [(said.chat, said.parent) for said in feishu.sent()] == [("oc_team", None)]


def test_a_recall_after_a_lost_answer_does_not_double_the_reply(bot, feishu):
    def fault(api):
        if api == "reply":
            feishu.messages["om_1"].deleted = bool(feishu.sent())
            return None if feishu.sent() else LOSE
        return None

    feishu.fault = fault
    assert bot.ask("帮助") and len(feishu.sent()) == 1


@pytest.mark.parametrize(
    ("arrived", "history", "status"), [(1, None, "sent"), (0, None, "sent"), (1, 99991672, "unknown")]
)
def test_a_doubt_that_outlasts_the_uuid_is_looked_up(bot, feishu, arrived, history, status):
    bot.ask("帮助")
    bot.stop()
    if not arrived:
        del feishu.messages[feishu.sent()[0].id]
    feishu.uuids.clear()
    other = feishu.post("text", {"text": "from another program"}, sender=BOT, push=False)
    feishu.fault = lambda api: history if api == "history" else None
    bot.update("feishu_sent", message_id="om_other")
    with bot.db.writing() as conn:
        outbox.update(conn, 1, status="sending", in_doubt_since=time.time() - 7200)
    bot.start()
    bot.settle()
    assert len(feishu.sent()) == 2 and bot.one("outbox").status == status and other.id not in str(bot.rows("outbox"))


def test_a_long_text_is_split_without_loss(bot, feishu):
    tell(bot, text := "".join(f'  第 {n} 行 "😀"\\\n' for n in range(1500)))
    assert len(feishu.sent()) > 4 and "".join(said.text for said in feishu.sent()) == text


def test_echoed_text_mentions_nobody_and_hides_no_link(bot, feishu):
    hostile = "<at id=all></at>[点](x)"
    replies = [bot.ask(f"记一下 {hostile}"), bot.ask(f"立项 「{hostile}」 两个月内")]
    feishu.click(replies[1], replies[1].buttons["确认"])
    bot.settle()
    assert all("at id=all" in said.raw for said in replies)
    assert not any("<" in said.raw or "](" in said.raw for said in feishu.sent())


def test_a_card_that_is_refused_goes_as_text(bot, feishu):
    feishu.fail("reply", 230099)
    reply = bot.ask("立项 供应商门户 两个月内")
    assert reply.kind == "text" and "待确认" in reply.text
    assert "已立项" in bot.ask("确认", to_bot=False, parent=reply.id).text and not feishu.calls["update"]
