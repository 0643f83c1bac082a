"""The optional request fields that a provider takes, learnt from its refusals."""

from typing import Any
from urllib.parse import urlsplit

from signaldesk.core.settings import Model

# These think by default, which a summary does not need and pays for. None enforces a JSON schema.
_THINKERS = ("deepseek", "bigmodel", "z.ai", "glm-", "minimax")
_OLLAMA_PORT = 11434
_MOST_TOKENS = 8192
# How providers name each field when they refuse it, and what to try in its place.
_REFUSALS: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "response_format": (("response_format", "json_schema", "json_object", "json mode"), {}),
    "thinking": (("thinking", " 1210:"), {"reasoning_effort": "low"}),
    "reasoning_effort": (("reasoning", " 1210:"), {}),
    "temperature": (("temperature",), {}),
}


class Dialect:
    def __init__(self, model: Model) -> None:
        address = urlsplit(model.url)
        self._fields: dict[str, Any] = {"temperature": 0.2, "response_format": {"type": "json_object"}}
        self.max_tokens = 1024
        self._length_field = "max_tokens"
        self._wants_schema = False
        self._takes_schema = True
        if address.port == _OLLAMA_PORT:
            self._fields["reasoning_effort"] = "none"
        elif any(name in f"{address.hostname} {model.name}".lower() for name in _THINKERS):
            self._fields["thinking"] = {"type": "disabled"}
            self._takes_schema = False

    def fields(self, schema: dict[str, Any], max_tokens: int) -> dict[str, Any]:
        fields = {**self._fields, self._length_field: max_tokens}
        if self._wants_schema and self._takes_schema:
            fields["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        return fields

    def saw_invalid_reply(self) -> None:
        """Plain JSON mode is the one that everybody accepts, but llama.cpp enforces only a schema."""
        self._wants_schema = True

    def ran_out_at(self, max_tokens: int) -> None:
        """A model that cannot stop reasoning needs the room for every question, not only for this one."""
        self.max_tokens = max(self.max_tokens, min(max_tokens * 4, _MOST_TOKENS))

    def adapt(self, sent: dict[str, Any], complaint: str) -> bool:
        """Give up the field that a refusal names. False if it names none of those sent."""
        complaint = complaint.lower()
        if "max_tokens" in sent and "max_completion_tokens" in complaint:
            self._length_field = "max_completion_tokens"
            return True
        for name, (mentions, replacement) in _REFUSALS.items():
            if name in sent and any(word in complaint for word in mentions):
                if name == "response_format" and sent[name]["type"] == "json_schema":
                    self._takes_schema = False
                elif self._fields.pop(name, None) is not None:
                    self._fields |= replacement
                return True
        return False
