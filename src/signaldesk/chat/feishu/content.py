"""A message's content, as plain text and attachments."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from signaldesk.chat.models import Attachment
from signaldesk.core.text import printable

_ATTACHED = {
    "image": "image",
    "img": "image",
    "file": "file",
    "audio": "audio",
    "media": "video",
    "sticker": "sticker",
}
# One pass, or @_user_1 would spoil @_user_10.
_PLACEHOLDER = re.compile(r"@_(?:user_\d+|all)")
_LINK = re.compile(r"\[([^\[\]\n]{0,2000})\]\((https?://[^\s()]{1,2000})\)")
_AT = re.compile(r'<at (?:user_)?id="?([^">]{1,100})"?>[^<]{0,100}</at>')


@dataclass
class Content:
    # What stands for each mention, by its placeholder and by its id.
    names: Mapping[str, str]
    text: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    # The ids in a post's `at` nodes, which its `mentions` may lack.
    mentioned: set[str] = field(default_factory=set)

    def read(self, kind: str, raw: object) -> "Content":
        """A kind that is not known, or content that is not as documented, reads as empty."""
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            body = json.loads(raw)  # type: ignore[arg-type]
            text = self._plain(body.get("text")) if kind == "text" else self._post(body) if kind == "post" else ""
            self.text = printable(text).strip()
            self._attach(kind, body)
        return self

    def _plain(self, text: object) -> str:
        named = _PLACEHOLDER.sub(
            lambda found: self.names.get(found[0], found[0].replace("_all", "all")), str(text or "")
        )
        return _LINK.sub(lambda link: _link(link[1], link[2]), named)

    def _post(self, body: dict[str, Any]) -> str:
        if not body.keys() & {"content", "content_v2"}:
            body = body | next((one for one in body.values() if isinstance(one, dict)), {})  # under its locale
        rows = body.get("content") or body.get("content_v2") or []
        lines = ["".join(self._node(node) for node in row if isinstance(node, dict)) for row in rows]
        for file in body.get("files") or []:
            self._attach("file", file)
        return "\n".join([str(body.get("title") or ""), *lines])

    def _node(self, node: dict[str, Any]) -> str:
        text = str(node.get("text") or "")
        match node.get("tag"):
            case "a":
                return _link(text, str(node.get("href") or ""))
            case "at":
                return self._mention(str(node.get("user_id")), node.get("user_name"))
            case "md":
                return self._plain(_AT.sub(lambda at: self._mention(at[1], None), text))
            case "code_block":
                return f"\n{text}\n"
            case "emotion":
                return f"[{node.get('emoji_type', '')}]"
            case "hr":
                return "---"
            case tag:
                self._attach(str(tag), node)
                return text

    def _mention(self, key: str, name: object) -> str:
        self.mentioned.add(key)
        return self.names.get(key, f"@{name or key.removeprefix('@_')}")

    def _attach(self, kind: str, body: dict[str, Any]) -> None:
        if kind in _ATTACHED and (key := body.get("file_key") or body.get("image_key")):
            with suppress(ValueError, TypeError, OverflowError):  # an odd attachment must not cost the text
                seconds = int(float(body.get("duration") or 0)) / 1000 or None
                name = printable(body.get("file_name") or "") or None
                found = {"kind": _ATTACHED[kind], "key": key, "name": name, "seconds": seconds}
                self.attachments.append(Attachment.model_validate(found))


def _link(label: str, url: str) -> str:
    """Feishu links a typed address to itself."""
    return f" {url} " if label.rstrip("/") in url else f"{label} {url} "
