"""Page extraction against trafilatura with its default settings, on labelled pages.

Each set is a folder of `<id>.html.gz` in UTF-8, and `truth.json` with each id's `url`, `articleBody` and perhaps
`lang`. The measure is that of Scrapinghub's article-extraction-benchmark: precision and recall of runs of four
words, each averaged over the pages. In the multilingual set, a CJK character counts as a word.
"""

import asyncio
import gzip
import json
import re
import time
from collections import Counter
from statistics import fmean, harmonic_mean
from types import SimpleNamespace

from benchmarks.table import Row
from signaldesk.core.text import CJK
from signaldesk.reader.extraction.articles import extract_page

SETS = {"articles-en": re.compile(r"\w+"), "articles-multi": re.compile(rf"[{CJK}](?<=\w)|[^\W{CJK}]+")}


class Saved:
    """Takes the fetcher's place, since the baseline fetches nothing either."""

    def __init__(self, data):
        self._data = data

    async def get(self, url, headers):
        return SimpleNamespace(body=self._data, charset="utf-8", url=url)


async def read(pages):
    """Gives each page both texts and their CPU times. The two take turns, so that noise falls on both."""
    import trafilatura

    trafilatura.extract(pages[0]["data"].decode())  # it loads its word lists on first use
    for page in pages:
        started = time.process_time()
        page["ours"] = (await extract_page(page["url"], Saved(page["data"]))).text
        between = time.process_time()
        page["theirs"] = trafilatura.extract(page["data"].decode()) or ""
        page["seconds"] = between - started, time.process_time() - between


def f1(pages, side, word):
    precisions, recalls = [], []
    for page in pages:
        found, wanted = (fours(word.findall(page[key])) for key in (side, "articleBody"))
        right = (found & wanted).total()
        if found:
            precisions.append(right / found.total())
        if wanted:
            recalls.append(right / wanted.total())
    return harmonic_mean([fmean(precisions), fmean(recalls)])


def fours(words):
    return Counter(tuple(words[at : at + 4]) for at in range(max(len(words) - 3, bool(words))))


def rows(bench):
    for name, word in SETS.items():
        folder = bench.data(name)
        labels = json.loads((folder / "truth.json").read_bytes())
        pages = [
            label | {"data": gzip.decompress((folder / f"{key}.html.gz").read_bytes())} for key, label in labels.items()
        ]
        asyncio.run(read(pages))
        chinese = [page for page in pages if page.get("lang") == "zh"]
        for what, part in ((f"{len(pages)} pages of {name}", pages), (f"its {len(chinese)} in Chinese", chinese)):
            if part:
                ours, theirs = f1(part, "ours", word), f1(part, "theirs", word)
                yield Row("Page extraction, F1", what, ours, theirs, "trafilatura", "", "above it", ours > theirs)
        ours, theirs = map(fmean, zip(*(page["seconds"] for page in pages), strict=True))
        target = "half of it" if name == "articles-en" else ""
        yield Row("Page extraction, CPU a page", name, ours, theirs, "trafilatura", "s", target, ours <= theirs / 2)
