"""How many reposts are found, how many different articles are merged, and how much the model is sent.

articles-en/ and articles-multi/ each hold a truth.json (id -> url, articleBody) and the pages as <id>.html.gz,
whose titles serve as headlines. The figures come from whole runs with default settings, against the fake model.
Only the look-alikes are compared directly, pair by pair, which is stricter: no fingerprint spares them a comparison.
"""

import gzip
import html
import json
import random
import re
import statistics
import time
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

from benchmarks.table import Missing, Row
from benchmarks.timing import fresh_desk, seconds
from signaldesk.core.settings import Settings
from signaldesk.reader.reposts.comparison import compare
from signaldesk.reader.runs import store
from signaldesk.reader.runs.stages import extract, reposts
from tests.fakes.greader import FakeGReader
from tests.fakes.model import FakeModel
from tests.support.reposting import EDITS, Post, look_alikes

# The days' entries.
WAYS = {
    "in one run": lambda originals, copies: [originals + copies],
    "a run later": lambda originals, copies: [originals, copies],
    "in one feed": lambda originals, copies: [[(1, post) for _, post in originals + copies]],  # as from an aggregator
}


def load(bench):
    """The articles by language. A page that the sets hold twice counts once."""
    posts = {}
    for truth in (bench.data(name) / "truth.json" for name in ("articles-en", "articles-multi")):
        for name, label in json.loads(truth.read_bytes()).items():
            page = gzip.decompress(truth.with_name(f"{name}.html.gz").read_bytes()).decode(errors="replace")
            title = re.search(r"(?is)<title[^>]*>(.*?)</title>", page)
            text = "\n".join(filter(None, map(str.strip, label["articleBody"].splitlines())))
            if text:
                post = Post(" ".join(html.unescape(title[1]).split()) if title else text[:30], text)
                language = "English" if truth.parent.name.endswith("-en") else label.get("lang")
                posts.setdefault(label["url"], ("Chinese" if language == "zh" else language, post))
    groups = {name: [post for language, post in posts.values() if language == name] for name in ("Chinese", "English")}
    return groups | {"All": [post for _, post in posts.values()]}


@contextmanager
def reader():
    """Gives the model and `run`, which consumes a day's (feed, post) entries.

    Entries are numbered from the first day on. For each, `run` returns the number of the one that stands for it.
    """
    with fresh_desk() as desk, FakeGReader() as server, FakeModel() as model:
        desk.configure(server, model)
        numbers = {}

        def run(entries):
            first = len(server.entries)
            for feed, post in entries:
                # With no link, the feed's text is all there is, and no page is fetched.
                server.add(post.title, feed=feed, url="", html=post.html)
            by_id = {number: at for at, number in enumerate(server.entries)}
            run_id = desk.consume(limit=len(entries)).status.run_id
            with desk.app.db.reading() as conn:
                rows = store.items(conn, run_id)
            numbers.update({row.item_id: by_id[int(row.remote_id.rpartition(":")[2])] for row in rows})
            stands = {numbers[row.item_id]: numbers[row.duplicate_of or row.item_id] for row in rows}
            return [stands[at] for at in range(first, first + len(entries))]

        yield run, model


def detection(groups):
    posts, n, totals = groups["All"], len(groups["All"]), Counter()
    chinese = {at for at, post in enumerate(posts) if post in groups["Chinese"]}

    def row(given, counts, edits=1):
        note = f"{counts['chinese'] / len(chinese) / edits:.1%} of the Chinese; {counts['wrong']} wrong merges"
        return Row("Reposts found", given, counts["found"], n * edits, "made", "", note=note)

    for way, days in WAYS.items():
        totals.clear()
        for name, edit in EDITS.items():
            rng = random.Random(name)
            originals = [(1 + at % 5, post) for at, post in enumerate(posts)]
            copies = [(6 + at % 5, edit(post, rng)) for at, post in enumerate(posts)]
            with reader() as (run, _):
                stands = [at for day in days(originals, copies) for at in run(day)]
            found = {at for at in range(n) if stands[at] == stands[at + n]}
            wrong = sum(by % n != at % n for at, by in enumerate(stands))
            totals.update(counts := {"found": len(found), "chinese": len(found & chinese), "wrong": wrong})
            yield row(f"{name}; {way}", counts)
        yield row(f"all; {way}", totals, len(EDITS))


def traps(groups):
    made, merged = Counter(), Counter()
    for posts in (groups["Chinese"], groups["English"]):
        for at, post in enumerate(posts):
            for name, (one, other) in look_alikes(post, posts[at - 1], posts[at - 2]).items():
                made[name] += 1
                merged.update((name, feeds) for feeds in (1, 2) if compare(one.copy("1"), other.copy(str(feeds))))
    note = ", ".join(f"{name} in {feeds} feeds" for name, feeds in merged)
    given = f"{len(made)} kinds, in one feed and in two"
    return Row("Look-alikes merged", given, merged.total(), 2 * made.total(), "compared", "", note=note)


def characters(groups, days):
    short = [post for post in groups["All"] if len(post.text) <= Settings.model_fields["llm_max_article_chars"].default]
    kinds = [("Chinese", 35), ("English", 50), ("English", 70), ("All", 50), ("All", 100), ("None cut", 50)]
    for name, size in kinds:
        shares, instructions = [], []
        for seed in range(days):
            rng = random.Random(seed)
            posts = rng.sample(groups.get(name, short), size * 7 // 10)
            copies = [rng.choice(list(EDITS.values()))(post, rng) for post in rng.sample(posts, size // 5)]
            empty = [Post(f"Empty {at}", "") for at in range(size - len(posts) - len(copies))]
            with reader() as (run, model):
                run([(feed, post) for feed, some in enumerate((posts, copies, empty), 1) for post in some])
            sent = Counter()
            for message in (message for call in model.calls for message in call["messages"]):
                sent[message["role"]] += len(message["content"])
            shares.append(sent.total() / sum(len(post.text) for post in posts + copies))
            instructions.append(sent["system"] / sent.total())
        note = (
            f"worst day {max(shares):.1%}; {sum(share > 0.75 for share in shares)} over 75%; "
            f"instructions are {statistics.median(instructions):.0%}"
        )
        given = f"{name}, {size} items, the median of {days} days"
        yield Row("Characters sent", given, 100 * statistics.median(shares), 100, "the articles' own", "%", note=note)


def cost(size):
    """Processor time of finding reposts and of remembering the stories, database included."""
    template = _chinese(1800)
    kinds = {
        "All different": lambda at, before: Post(_chinese(16), _chinese(2000)),
        "A fifth reposts": lambda at, before: (
            EDITS["all at once"](before[-1], random) if at % 5 == 4 else Post(_chinese(16), _chinese(2000))
        ),
        "Nine tenths one template": lambda at, before: Post(_chinese(16), f"{_chinese(200)}\n{template}"),
        "One template, other figures": lambda at, before: Post("今日行情", f"报价 {at} 元。\n{template}"),
    }
    spent = Counter()

    async def set_aside(run, real=reposts.set_aside):
        started = time.process_time()
        await real(run)
        spent["seconds"] += time.process_time() - started

    def remember(conn, run, real=reposts.remember):
        spent["seconds"] += seconds(real, conn, run, clock=time.process_time)

    def sketch(item, article):
        started = time.thread_time()
        made = reposts.sketch(item, article)
        spent["seconds"] += time.thread_time() - started
        return made

    for name, make in kinds.items():
        posts = []
        for at in range(size):
            posts.append(make(at, posts))
        spent.clear()
        timed = patch.multiple(reposts, set_aside=set_aside, remember=remember)
        with reader() as (run, _), timed, patch.object(extract, "sketch", sketch):
            whole = seconds(run, [(at % 10, post) for at, post in enumerate(posts)], clock=time.process_time)
        given = f"{size:,} articles of 6 KB, CPU each. {name}"
        yield Row("Finding reposts", given, spent["seconds"] / size, whole / size, "the whole run")


def _chinese(size):
    text = "".join(chr(0x5000 + random.randrange(3000)) for _ in range(size))
    return re.sub("(.{150})", "\\1\n", re.sub("(.{24}).", "\\1。", text))


def rows(bench):
    yield from cost(bench.size(200, 1000))
    yield traps(groups := load(bench))
    if not bench.full:
        raise Missing("add --full for the reposts found and the characters sent")
    yield from detection(groups)
    yield from characters(groups, days=20)
