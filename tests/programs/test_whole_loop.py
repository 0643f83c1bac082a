"""From a feed named in chat to an answer that cites a note on one of its articles, through one `serve`."""

import json

from signaldesk.digest.schedule.store import schedules
from tests.fakes.model import completion
from tests.support.desk import eventually
from tests.support.samples import page, rss
from tests.support.served import Served


def test_a_feed_from_chat_ends_as_a_note_in_ima_that_an_answer_cites(desk, feishu, model, ima, site):
    def answer(text, body):
        if '"passages"' not in text:
            return None
        note = next(passage for passage in json.loads(text)["passages"] if "核心结论" in passage["text"])
        return completion({"conclusion": "见笔记。", "evidence": [{"passage": note["number"], "quote": "核心结论"}]})

    def reply(said):
        return eventually(lambda: feishu.replies(said), 60)[0]

    def due():
        with desk.app.db.writing() as conn:
            return conn.execute(schedules.update().values(due_at=0)).rowcount

    model.script = answer
    site.serve("/feed", rss("任务队列的重试", title="工程博客"))
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1", SIGNALDESK_SCHEDULE="07:30", FEISHU_DIGEST_CHAT_ID="oc_team")
    Served(desk)
    eventually(lambda: feishu.sockets.pings)

    proposal = reply(feishu.say(f"订阅 {site.serve('/', page('Home'))}"))
    feishu.click(proposal, proposal.buttons["确认"])
    assert "已订阅「工程博客」" in reply(proposal).text

    eventually(due)  # the morning has come
    (card,) = eventually(lambda: [said for said in feishu.sent() if "精选 1" in said.buttons], 60)
    assert "任务队列的重试" in card.text
    feishu.click(card, card.buttons["精选 1"])
    eventually(lambda: any("已上传 IMA" in said.text for said in feishu.replies(card)), 60)
    assert [title for _, title, _ in ima.entries] == ["任务队列的重试"]

    cited = reply(feishu.say("任务队列的重试是怎么做的？")).text
    (note,) = desk.home.picked_notes.rglob("*.md")
    assert "结论：见笔记" in cited and note.name in cited
