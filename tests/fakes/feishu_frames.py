"""Feishu's frames, written without the product's codec. The official SDK is checked against these too."""

from dataclasses import dataclass


@dataclass
class Frame:
    method: int
    headers: dict
    payload: bytes = b""
    service: int = 7
    seq_id: int = 0
    log_id: int = 0

    def encode(self):
        numbers = (self.seq_id, self.log_id, self.service, self.method)
        head = b"".join(_varint(field << 3) + _varint(value) for field, value in enumerate(numbers, 1))
        headers = (_sized(1, key.encode()) + _sized(2, str(value).encode()) for key, value in self.headers.items())
        return head + b"".join(_sized(5, header) for header in headers) + _sized(8, self.payload)

    @classmethod
    def decode(cls, raw):
        """A required field that is missing is a KeyError."""
        fields = list(_fields(raw))
        one = dict(fields)
        headers = [dict(_fields(value)) for field, value in fields if field == 5]
        return cls(one[4], {h[1].decode(): h[2].decode() for h in headers}, one.get(8, b""), one[3], one[1], one[2])


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _sized(field, value):
    return _varint(field << 3 | 2) + _varint(len(value)) + value


def _read(raw, at):
    number = shift = 0
    while raw[at] & 128:
        number, shift, at = number | (raw[at] & 127) << shift, shift + 7, at + 1
    return number | raw[at] << shift, at + 1


def _fields(raw):
    at = 0
    while at < len(raw):
        tag, at = _read(raw, at)
        value, at = _read(raw, at)
        if tag & 7 == 2:
            value, at = raw[at : at + value], at + value
        yield tag >> 3, value
