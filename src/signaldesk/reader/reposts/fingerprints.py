"""A few numbers for an article, some of which its copies will share.

Stored fingerprints are compared with new ones, so a change here misses copies of the last 30 days' articles.
"""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Hashable, Iterator
from hashlib import blake2b
from typing import Generic, NamedTuple, TypeVar

K = TypeVar("K", bound=Hashable)

# A key that more stories have comes from a template. Ignoring it keeps the work linear.
MOST_HOLDERS = 8
_SAMPLES = 24
_ENOUGH = 3  # samples in common
_MOST_CANDIDATES = 4
# Pages of one template have a few keys in common by chance, so comparisons on such slight grounds are rationed.
_LONG_SHOTS, _LONG_SHOTS_AN_ARTICLE = 100, 0.05
_ASCII_MARKS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_BEYOND_ASCII = re.compile(r"[^\w\x00-\x7f]+")
# 24 bytes are 8 Chinese characters or 5 English words. Every copy starts them at the same bytes, one in four.
_SHINGLE = re.compile(b"(?s)[%s](?=(.{23}))" % re.escape(bytes(range(3, 256, 4))))


class Fingerprint(NamedTuple):
    # Of the address, the headline, the opening and the whole text. One in common is worth a look.
    names: list[int]
    # One from each stretch of the text, so that a short article has some among those of its site's boilerplate.
    samples: list[int]

    @property
    def keys(self) -> set[int]:
        return {*self.names, *self.samples}


def fingerprint_of(address: str, title: str, text: str) -> Fingerprint:
    letters = _letters(text)
    shingles = _SHINGLE.findall(letters)
    step = max(1, -(-len(shingles) // _SAMPLES))
    samples = {min(shingles[at : at + step], key=zlib.crc32) for at in range(0, len(shingles), step)}
    names = {address.encode(), _letters(title), letters[:60], letters} - {b""}
    return Fingerprint(sorted(map(_key, names)), sorted(map(_key, samples)))


def _letters(text: str) -> bytes:
    # Marks go first: they are all that most texts have to normalise, which then costs nothing.
    bare = unicodedata.normalize("NFKC", _BEYOND_ASCII.sub("", text))
    return bare.casefold().encode().translate(None, _ASCII_MARKS)


def _key(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=6).digest(), signed=True)


class Index(Generic[K]):
    """Which stories a new article may be a copy of."""

    def __init__(self) -> None:
        self._keys: dict[K, list[int]] = {}
        self._long_shots: float = _LONG_SHOTS
        self._holders: dict[int, tuple[K, ...] | list[K]] = {}

    def add(self, story: K, fingerprint: Fingerprint) -> None:
        self._keys[story] = list(fingerprint.keys)
        alone = (story,)  # nearly every key has one holder, and a list for each would be most of the memory
        for key in self._keys[story]:
            if key in self._holders:
                self._listed(key).append(story)
            else:
                self._holders[key] = alone

    def remove(self, story: K) -> None:
        for key in self._keys.pop(story):
            self._listed(key).remove(story)

    def _listed(self, key: int) -> list[K]:
        if not isinstance(holders := self._holders[key], list):
            holders = self._holders[key] = list(holders)
        return holders

    def candidates(self, fingerprint: Fingerprint) -> Iterator[K]:
        """A few at most, the likeliest first."""
        self._long_shots += _LONG_SHOTS_AN_ARTICLE
        weights = dict.fromkeys(fingerprint.samples, 1) | dict.fromkeys(fingerprint.names, _ENOUGH)
        telling = [key for key in weights if len(self._holders.get(key, ())) <= MOST_HOLDERS]
        scores: Counter[K] = Counter()
        for key in telling:
            for story in self._holders.get(key, ()):
                scores[story] += weights[key]
        for story, score in scores.most_common(_MOST_CANDIDATES):
            if score >= max(_ENOUGH, len(telling) / 4):
                yield story
            elif self._long_shots >= 1 and sum(weights.get(key, 0) for key in self._keys[story]) >= _ENOUGH:
                self._long_shots -= 1
                yield story
