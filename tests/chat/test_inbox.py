import asyncio
import itertools

import pytest
import sqlalchemy as sa

from signaldesk.core.db import metadata
from signaldesk.core.lanes import TakenOver
from signaldesk.worker.reception import Reception
from tests.fakes.server import Gate
from tests.support.office_desk import message

pytestmark = pytest.mark.usefixtures("short_waits")


@pytest.mark.usefixtures("each_database")
def test_a_message_sent_twice_is_handled_once(office):
    async def twice():
        async with Reception(office.app) as other:
            return await asyncio.gather(
                *(r.ask(message("导出乱码了", message_id="m"), 30) for r in (office.reception, other) * 2)
            )

    first, *others = office.run(twice())
    assert others == [first] * 3 and office.say("别的话", message_id="m") == first
    assert [
        len(office.rows(table)) for table in ("ingest_events", "work_items", "reply_receipts", "signal_reports")
    ] == [1] * 4
    assert office.say("谢谢", message_id="m", chat="other").intent == "ignore"


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("table", ["ingest_events", "work_items", "reply_receipts"])
def test_the_database_itself_refuses_a_double(office, table):
    office.say("导出乱码了"), office.say("👍")
    with pytest.raises(sa.exc.IntegrityError, match=r"(?i)unique"), office.db.writing() as conn:
        if table == "work_items":
            conn.execute(metadata.tables[table].delete().filter_by(id=2))
        conn.execute(
            metadata.tables[table].insert(), office.rows(table)[0]._asdict() | {"id": 2 if table == "work_items" else 9}
        )


def test_a_slow_chat_keeps_its_order_and_holds_up_no_other(office, model):
    gate = Gate()
    model.script = lambda text, body: gate.wait()

    async def main():
        slow = asyncio.create_task(office.reception.ask(message("立项 排班系统"), 30))
        await asyncio.to_thread(gate.reached.wait, 30)
        behind = asyncio.create_task(office.reception.ask(message("取消"), 30))
        assert (await office.reception.ask(message("谢谢", chat="other"), 30)).reply and not behind.done()
        gate.open()
        return await slow, await behind

    assert "已取消" in office.run(main())[1].reply


@pytest.mark.usefixtures("each_database")
def test_a_message_that_always_fails_is_set_aside_with_an_error_reply(office, monkeypatch):
    def bug(*_, **__):
        raise ValueError("https://hook.invalid/secret")

    monkeypatch.setattr("signaldesk.office.history.remember", lambda conn, case, said: "乱码" in said.text and bug())
    failed, after = office.together(message("导出乱码了"), message("报表打不开"))
    assert (failed.status, after.status, len(office.signals())) == ("failed", "completed", 1)
    assert failed.trace_id in failed.reply and "secret" not in failed.reply
    assert office.rows("ingest_events")[0].attempts == 5 and office.item(failed).trace[-1]["step"] == "failed"


def test_a_message_that_always_kills_its_process_is_set_aside(office):
    office.say("谢谢", message_id="m")
    office.update("ingest_events", waiting=True, answer=None, attempts=5)
    office.update("work_items", status="received")
    assert office.say("谢谢", message_id="m").status == "failed"


@pytest.mark.parametrize(
    ("before", "text", "table", "count"),
    [
        ([], "导出乱码了", "signal_reports", 1),
        ([], "立项 排班系统", "notifications", 1),
        (["立项 排班系统"], "确认", "projects", 3),
        ([], "加个任务：写手册", "tasks", 9),
        (["新增信号源：客服邮箱"], "确认", "outbox", 1),
    ],
)
def test_a_crash_between_any_two_statements_loses_and_doubles_nothing(
    team, openclaw, monkeypatch, before, text, table, count
):
    """The attempt is cut off at its first statement, the next at its second, and so on until one gets through."""
    monkeypatch.setattr("signaldesk.chat.dispatcher._MOST_ATTEMPTS", 1000)
    monkeypatch.setattr("signaldesk.chat.dispatcher._POLL_SECONDS", 0.001)
    for each in before:
        team.say(each)
    limits, left, crashes = itertools.count(1), [0], []

    def crash(conn, cursor, statement, *_):
        if statement.startswith("UPDATE ingest_events SET attempts"):
            left[0] = next(limits)
        elif (
            left[0]
            and "lanes" not in statement
            and "BEGIN" not in statement
            and not statement.startswith("SELECT ingest_events.answer")
        ):
            left[0] -= 1
            if not left[0] and "executors" not in statement and "outbox.status IN" not in statement:
                crashes.append(statement)
                raise TakenOver

    sa.event.listen(team.db.engine, "before_cursor_execute", crash)
    answer = team.say(text, message_id="m")
    left[0] = 0
    assert answer.status in ("completed", "waiting_manual") and len(crashes) > 10
    assert len(team.rows(table)) == count and len(team.rows("reply_receipts")) == len(before) + 1
