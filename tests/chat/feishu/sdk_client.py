"""A bot on the official SDK, which answers `ping` with a card, and a click with a toast. It never ends by itself."""

import json
import sys

import lark_oapi as lark
from lark_oapi.api.im import v1 as im
from lark_oapi.event.callback.model.p2_card_action_trigger import P2CardActionTriggerResponse

url, app_id, secret, card = sys.argv[1:]
api = lark.Client.builder().app_id(app_id).app_secret(secret).domain(url).build().im.v1


def on_message(data):
    message = data.event.message
    body = im.ReplyMessageRequestBody.builder().msg_type("interactive").content(card).uuid("once").build()
    reply = im.ReplyMessageRequest.builder().message_id(message.message_id).request_body(body).build()
    first, again = api.message.reply(reply), api.message.reply(reply)
    patch = im.PatchMessageRequestBody.builder().content(card).build()
    patched = api.message.patch(
        im.PatchMessageRequest.builder().message_id(first.data.message_id).request_body(patch).build()
    )
    history = api.message.list(
        im.ListMessageRequest.builder().container_id_type("chat").container_id(message.chat_id).build()
    )
    seen = {
        "text": json.loads(message.content)["text"],
        "mention": message.mentions[0].id.open_id,
        "is_same": first.data.message_id == again.data.message_id and patched.success(),
        "history": [item.sender.sender_type for item in history.data.items],
        "chats": [chat.chat_id for chat in api.chat.list(im.ListChatRequest.builder().build()).data.items],
    }
    body = im.CreateMessageRequestBody.builder().receive_id(data.event.sender.sender_id.open_id).msg_type("text")
    content = json.dumps({"text": json.dumps(seen)})
    api.message.create(
        im.CreateMessageRequest.builder().receive_id_type("open_id").request_body(body.content(content).build()).build()
    )


def on_click(data):
    content = f"{data.event.operator.open_id} {data.event.action.value['says']}"
    return P2CardActionTriggerResponse({"toast": {"type": "info", "content": content}})


handler = lark.EventDispatcherHandler.builder("", "").register_p2_im_message_receive_v1(on_message)
handler = handler.register_p2_card_action_trigger(on_click).build()
lark.ws.Client(app_id, secret, lark.LogLevel.ERROR, handler, url).start()
