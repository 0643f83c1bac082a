"""Texts and cards, in which no echoed text can mention anyone or pose as a link."""

import re
from typing import Any

from signaldesk.chat.models import Button, Offer
from signaldesk.core.markdown import web_address
from signaldesk.core.text import one_line, printable

Json = dict[str, Any]


def defuse(text: str) -> str:
    """Feishu obeys <at> and [label](url) even in plain texts, and shows entities as they are."""
    return printable(text).replace("<", "＜").replace("](", "] (")


def plain(text: str) -> Json:
    return {"tag": "plain_text", "content": defuse(text)}


def paragraph(text: str) -> Json:
    return {"tag": "div", "text": plain(text)}


def button(given: Button, about: str, size: str = "medium") -> Json:
    return {
        "tag": "button",
        "text": plain(given.label),
        "type": "primary" if given.is_main else "default",
        "size": size,
        "behaviors": [{"type": "callback", "value": {"says": given.says, "about": about}}],
    }


def card(title: str, elements: list[Json], colour: str = "blue") -> Json:
    return {
        "schema": "2.0",
        "config": {"update_multi": True},
        "header": {"title": plain(one_line(title, 120)), "template": colour},
        "body": {"elements": elements},
    }


def offering(offer: Offer, *, with_body: bool) -> Json:
    columns = [{"tag": "column", "width": "auto", "elements": [button(b, offer.about)]} for b in offer.buttons]
    body = [paragraph(offer.body)] if with_body and offer.body else []
    return card(offer.title, [*body, paragraph(offer.hint), {"tag": "column_set", "columns": columns}])


def closed(offered: Json, title: str, outcome: str, *, is_good: bool) -> Json:
    """The outcome takes the place of the hint and the buttons."""
    return card(title, [*offered["body"]["elements"][:-2], paragraph(outcome)], "green" if is_good else "grey")


def markdown(content: str) -> Json:
    """Others' text in it must come from `escape` or `link`."""
    return {"tag": "markdown", "content": content}


def escape(text: str) -> str:
    return re.sub(r"[&<>\[\]*_~`\\#:$]", lambda mark: f"&#{ord(mark[0])};", one_line(text, 1000))


def link(text: str, url: str) -> str:
    return f"[{escape(text)}]({address})" if (address := web_address(url)) else escape(text)
