"""From an event's JSON to a message that can be stored."""

import json
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from signaldesk.chat.feishu.reading import MALFORMED, Reader
from signaldesk.chat.models import Message

READER = Reader(SimpleNamespace(app=SimpleNamespace(app_id="cli_app"), skew=0), "ou_bot")
# Half an emoji is what is left where a client has cut a text.
WORDS = st.lists(st.sampled_from([*'a中😀"\\\0\ud83d', "&lt;", "@a"]), min_size=1, max_size=4).map("".join)
ODD = st.sampled_from(
    [None, True, -1, 10**400, float("nan"), "inf", "", "a\0\ud800", "a" * 10_001, [], [[1]], {"a": 1}]
)


def event(kind, body, mentions):
    message = {"chat_id": "oc_1", "message_id": "om_1", "chat_type": "group", "create_time": "1790000000000"}
    message |= {"message_type": kind, "content": body, "mentions": mentions, "parent_id": "om_0"}
    sender = {"sender_type": "user", "sender_id": {"open_id": "ou_1"}}
    return {"header": {"event_type": "im.message.receive_v1"}, "event": {"sender": sender, "message": message}}


def mention(number, name):
    return {"key": f"@_user_{number}", "id": {"open_id": "ou_bot" if number == 1 else f"ou_{number}"}, "name": name}


def stored(message):
    """As strict as PostgreSQL."""
    text = message.model_dump_json()
    assert "\\u0000" not in text.replace("\\\\", "")
    return Message.model_validate_json(text)


def whole(text):
    return text.replace("\0", "").replace("\ud83d", "")


@given(st.lists(WORDS | st.sampled_from([1, 2, 10, 11]), max_size=6), WORDS, st.booleans())
def test_what_was_typed_is_what_is_read(parts, name, as_post):
    mentions = [mention(part, f"{name}{part}") for part in dict.fromkeys(parts) if isinstance(part, int)]
    nodes = [
        {"tag": "at", "user_id": f"@_user_{part}"} if isinstance(part, int) else {"tag": "text", "text": part}
        for part in parts
    ]
    body = {"content": [nodes]} if as_post else {"text": "".join(n.get("text") or n["user_id"] for n in nodes)}
    message = READER.event(event("post" if as_post else "text", json.dumps(body), mentions))
    typed = "".join(part if isinstance(part, str) else "" if part == 1 else f"@{name}{part}" for part in parts)
    assert (message.text, message.addressed) == (whole(typed), 1 in parts)
    assert {one.id for one in message.mentions} == {f"ou_{part}" for part in parts if part in (2, 10, 11)}
    assert stored(message) == message


def places(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from places(value)


@given(ODD)
def test_any_value_anywhere_gives_a_message_or_is_known_as_malformed(odd):
    """Another error would break the connection each time that Feishu sends the event again."""
    video = {"tag": "media", "file_key": "file_1", "file_name": "a.mp4", "duration": 1000}
    body = {"title": "标题", "content": [[{"tag": "a", "text": "a", "href": "https://site.invalid"}, video]]}
    for node, key in list(places(body)):
        before, node[key] = node[key], odd
        message = READER.event(event("post", json.dumps(body), []))
        assert stored(message) == message and (node is not video or message.text.startswith("标题"))
        node[key] = before
    for node, key in list(places(payload := event("post", json.dumps(body), [mention(2, "林")]))):
        before, node[key] = node[key], odd
        try:
            message = READER.event(payload)
        except MALFORMED:
            message = None
        assert message is None or stored(message) == message
        node[key] = before
