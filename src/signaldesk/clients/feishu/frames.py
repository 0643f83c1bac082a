"""The long connection's frames, and the joining of an event that comes in parts."""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

CONTROL, DATA = 0, 1
_PATIENCE = 5  # seconds between two parts of one event
_MOST_PARTS, _MOST_BYTES = 1000, 16 * 2**20  # of all the events that are unfinished
_MESSAGES = {
    "Header": ["required string key", "required string value"],
    "Frame": [
        "required uint64 SeqID",
        "required uint64 LogID",
        "required int32 service",
        "required int32 method",
        "repeated Header headers",
        "optional string payload_encoding",
        "optional string payload_type",
        "optional bytes payload",
        "optional string LogIDNew",
    ],
}


def _declare() -> Any:
    """Fields are numbered in order. Generated code would tie us to one version of protobuf."""
    file = descriptor_pb2.FileDescriptorProto(name="frame.proto", syntax="proto2")
    for message, fields in _MESSAGES.items():
        declared: Any = file.message_type.add(name=message)
        for number, (label, kind, name) in enumerate(map(str.split, fields), 1):
            typed = {"type_name": f".{kind}"} if kind in _MESSAGES else {"type": f"TYPE_{kind.upper()}"}
            declared.field.add(name=name, number=number, label=f"LABEL_{label.upper()}", **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Frame"))


Frame = _declare()


def headers(frame: Any) -> dict[str, str]:
    return {header.key: header.value for header in frame.headers}


def ping(service: int) -> bytes:
    frame = Frame(SeqID=0, LogID=0, service=service, method=CONTROL, headers=[{"key": "type", "value": "ping"}])
    return bytes(frame.SerializeToString())


def acknowledgement(frame: Any, code: int, seconds: float, answer: object = None) -> bytes:
    """The frame itself goes back, with another payload."""
    data = {} if answer is None else {"data": base64.b64encode(json.dumps(answer).encode()).decode()}
    frame.headers.add(key="biz_rt", value=str(round(1000 * seconds)))
    frame.payload = json.dumps({"code": code, **data}).encode()
    return bytes(frame.SerializeToString())


@dataclass
class _Unfinished:
    at: float
    parts: dict[int, bytes] = field(default_factory=dict)


class Assembler:
    """What it drops is never acknowledged, so Feishu sends it again."""

    def __init__(self) -> None:
        self._events: dict[tuple[str, int], _Unfinished] = {}

    def add(self, head: Mapping[str, str], payload: bytes, at: float) -> bytes | None:
        """The whole payload, once its last part has come. Raises ValueError for a part that fits no event."""
        total, place = int(head.get("sum", 1)), int(head.get("seq", 0))
        if total <= 1:
            return payload
        self._events = {key: event for key, event in self._events.items() if at - event.at <= _PATIENCE}
        held = [len(part) for event in self._events.values() for part in event.parts.values()]
        if not 0 <= place < total or len(held) >= _MOST_PARTS or sum(held) + len(payload) > _MOST_BYTES:
            raise ValueError(f"part {place} of {total} is out of range, or too much is unfinished")
        event = self._events.setdefault(key := (head.get("message_id", ""), total), _Unfinished(at))
        event.at, event.parts[place] = at, payload
        if len(event.parts) < total:
            return None
        del self._events[key]
        return b"".join(event.parts[number] for number in range(total))
