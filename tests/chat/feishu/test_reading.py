import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from signaldesk.chat.feishu.content import Content
from tests.fakes.feishu import BOT

US = [("@_user_1", BOT, "Signaldesk")]


def read(kind, body, **names):
    return Content({f"@{key}": name for key, name in names.items()}).read(kind, json.dumps(body))


def test_a_placeholder_does_not_spoil_a_longer_one():
    assert read("text", {"text": "@_user_1 @_user_10 @_all"}, _user_1="@A", _user_10="@J").text == "@A @J @all"


@pytest.mark.parametrize("wrap", [lambda post: post, lambda post: {"zh_cn": post}])
def test_a_post_is_read_with_every_kind_of_node(wrap):
    rows = [
        [{"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": " 看"}, {"tag": "emotion", "emoji_type": "OK"}],
        [{"tag": "a", "text": "文档", "href": "https://example.com/a"}, {"tag": "img", "image_key": "img_1"}],
        [{"tag": "media", "file_key": "file_1", "image_key": "img_2"}, {"tag": "hr"}],
        [{"tag": "code_block", "language": "GO", "text": "x := 1"}, {"tag": "new", "text": "未来"}],
        [{"tag": "md", "text": '<at user_id="ou_x">X</at> **粗**'}],
    ]
    post = {"title": "标题", "content": rows, "files": [{"file_key": "file_2", "file_name": "a.pdf"}]}
    content = read("post", wrap(post), _user_1="@林")
    assert content.text == "标题\n@林 看[OK]\n文档 https://example.com/a \n---\n\nx := 1\n未来\n@ou_x **粗**"
    assert [(a.kind, a.key) for a in content.attachments] == [
        ("image", "img_1"),
        ("video", "file_1"),
        ("file", "file_2"),
    ]


_KEYS = st.sampled_from(["text", "content", "tag", "files", "file_key", "duration", "zh_cn", "user_id", "title"])
_LEAVES = st.none() | st.floats() | st.text() | st.sampled_from(["at", "a", "md", "img", "media"])


@given(
    st.sampled_from(["text", "post", "media", "other"]),
    st.recursive(_LEAVES, lambda inner: st.lists(inner) | st.dictionaries(_KEYS, inner), max_leaves=12),
)
def test_no_content_makes_reading_fail(kind, body):
    assert isinstance(read(kind, body).text, str)


def test_what_addresses_the_bot(bot, feishu):
    ours = bot.ask("你好")
    theirs = feishu.say("中午吃什么", to_bot=False)
    older = feishu.post("text", {"text": "from before this database"}, sender=BOT, push=False)
    addressed = [
        feishu.say("你好", "oc_ou_lin"),
        feishu.say("帮助", to_bot=False, parent=ours.id),
        feishu.say("帮助", to_bot=False, parent=older.id),
        feishu.post("post", {"content": [[{"tag": "at", "user_id": BOT}, {"tag": "text", "text": "帮助"}]]}),
    ]
    overheard = [
        feishu.say("@_all 帮助", to_bot=False),
        feishu.say("{} 帮助", to_bot=False, people=[("ou_other", "Signaldesk")]),
        feishu.say("帮助", to_bot=False, parent=theirs.id),
    ]
    bot.settle()
    assert [len(feishu.replies(said)) for said in addressed + overheard] == [1] * 4 + [0] * 3
    assert feishu.calls["message"] == 1
    assert [bot.heard(said)["private"] for said in addressed[:2]] == [True, False]


def test_with_no_text_it_asks_for_text_and_keeps_the_attachment(bot, feishu):
    film = feishu.post(
        "media", {"file_key": "f", "image_key": "i", "file_name": "a.mp4", "duration": 1500}, "oc_ou_lin"
    )
    others = [feishu.post("merge_forward", "Merged and Forwarded Message", "oc_ou_lin"), feishu.say("")]
    unasked = feishu.post("share_chat", {"chat_id": "oc_x"})
    assert bot.heard(film)["attachments"] == [{"kind": "video", "key": "f", "name": "a.mp4", "seconds": 1.5}]
    assert all("请补充文字" in feishu.replies(said)[0].text for said in (film, *others))
    assert bot.heard(unasked)["kind"] == "share_chat" and not feishu.replies(unasked)


def test_bots_other_events_and_rubbish_are_acknowledged_and_dropped(bot, feishu):
    events = [b"not json", b"[]", {"header": {"event_type": "im.chat.updated_v1"}}]
    events.append({"header": {"event_type": "im.message.receive_v1"}, "event": {}})
    acks = [feishu.run(feishu.sockets.push(event)) for event in events]
    acks.append(feishu.say("帮助", sender="ou_other_bot").ack)
    assert [ack.code for ack in acks] == [200] * 5 and not bot.rows("ingest_events")


def test_the_longest_message_comes_in_parts_and_is_kept_whole(bot, feishu):
    said = feishu.say(text := "记一下 导出报错。" + "日志很长。" * 9000, parts=7)
    assert said.ack.code == 200 and bot.heard(said)["text"] == text and "已记录" in feishu.replies(said)[0].text
