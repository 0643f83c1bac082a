"""Measures how many reposts are found, how many different articles are merged, and how much the model is sent.

    python -m benchmarks.reposts DATA [--days N] [--sizes N ...] [--only TABLE]

DATA holds folders named articles-*, each with a truth.json (id -> url, articleBody) and the pages as <id>.html.gz,
whose titles serve as headlines. The figures come from whole runs with default settings, against the fake model.
Only the look-alikes are compared directly, pair by pair, which is stricter: no fingerprint spares them a comparison.
"""

import argparse
import gzip
import html
import json
import random
import re
import statistics
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from benchmarks.timing import fresh_desk, seconds
from signaldesk.core.settings import Settings
from signaldesk.reader.reposts.comparison import compare
from signaldesk.reader.runs import store
from signaldesk.reader.runs.stages import reposts
from tests.fakes.greader import FakeGReader
from tests.fakes.model import FakeModel
from tests.reposting import EDITS, Post, look_alikes


def load(data):
    """The articles by language. A page that the sets hold twice counts once."""
    posts = {}
    for truth in sorted(data.glob("articles-*/truth.json")):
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
    print("| Repost | In one run | A run later | Chinese | In one feed | Chinese, in one feed | Wrong merges |")
    print("|---" + "|--:" * 6 + "|")
    posts, total = groups["All"], Counter()
    chinese = [at for at, post in enumerate(posts) if post in groups["Chinese"]]

    def show(name, counts):
        keys = "together", "later", "chinese", "one feed", "chinese, one feed"
        shares = (f"{counts[key] / counts[f'{key} made']:.1%}" for key in keys)
        print(f"| {name} | {' | '.join(shares)} | {counts['wrong']} |", flush=True)

    for name, edit in EDITS.items():
        rng, counts, n = random.Random(name), Counter(), len(posts)
        originals = [(1 + at % 5, post) for at, post in enumerate(posts)]
        copies = [(6 + at % 5, edit(post, rng)) for at, post in enumerate(posts)]
        one_feed = [(1, post) for _, post in originals + copies]  # as from an aggregator
        for key, in_chinese, days in (
            ("together", "chinese", [originals + copies]),
            ("later", "chinese", [originals, copies]),
            ("one feed", "chinese, one feed", [one_feed]),
        ):
            with reader() as (run, _):
                stands = [at for day in days for at in run(day)]
            found = {at for at in range(n) if stands[at] == stands[at + n]}
            counts.update({key: len(found), f"{key} made": n, f"{in_chinese} made": len(chinese)})
            counts[in_chinese] += len(found.intersection(chinese))
            counts.update(wrong=sum(by % n != at % n for at, by in enumerate(stands)))
        show(name, counts)
        total.update(counts)
    show(f"All {total['together made']}", total)


def traps(groups):
    print("\n| Look-alike | Pairs | Merged, in one feed | Merged, in two |\n|---|--:|--:|--:|")
    made, merged = Counter(), Counter()
    for posts in (groups["Chinese"], groups["English"]):
        for at, post in enumerate(posts):
            for name, (one, other) in look_alikes(post, posts[at - 1], posts[at - 2]).items():
                made[name] += 1
                merged.update((name, feeds) for feeds in (1, 2) if compare(one.copy("1"), other.copy(str(feeds))))
    for name, count in made.items():
        print(f"| {name} | {count} | {merged[name, 1]} | {merged[name, 2]} |", flush=True)


def characters(groups, days):
    print("\n| Texts | Items a day | Median day | Worst day | Days over 75% | Instructions' part |")
    print("|---" + "|--:" * 5 + "|")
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
        row = f"{statistics.median(shares):.1%} | {max(shares):.1%} | {sum(share > 0.75 for share in shares)} of {days}"
        print(f"| {name} | {size} | {row} | {statistics.median(instructions):.0%} |", flush=True)


def cost(sizes):
    """Processor time of finding reposts and of remembering the stories, database included."""
    print(
        "\n| Articles of 6 KB | " + " | ".join(f"{size:,}" for size in sizes) + " |\n|---" + "|--:" * len(sizes) + "|"
    )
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

    for name, make in kinds.items():
        cells = []
        for size in sizes:
            posts = []
            for at in range(size):
                posts.append(make(at, posts))
            spent.clear()
            with reader() as (run, _), patch.multiple(reposts, set_aside=set_aside, remember=remember):
                run([(at % 10, post) for at, post in enumerate(posts)])
            cells.append(f"{spent['seconds'] / size * 1000:.2f} ms")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _chinese(size):
    text = "".join(chr(0x5000 + random.randrange(3000)) for _ in range(size))
    return re.sub("(.{150})", "\\1\n", re.sub("(.{24}).", "\\1。", text))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--days", type=int, default=40, help="days to build for each row of characters sent")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000], help="articles in the timed runs")
    parser.add_argument("--only", choices=["detection", "traps", "characters", "cost"])
    options = parser.parse_args()
    if not (groups := load(options.data))["All"]:
        parser.error(f"{options.data} has no articles-*/truth.json")
    random.seed(0)
    tables = {
        "detection": lambda: detection(groups),
        "traps": lambda: traps(groups),
        "characters": lambda: characters(groups, options.days),
        "cost": lambda: cost(options.sizes),
    }
    for name in [options.only] if options.only else tables:
        tables[name]()


if __name__ == "__main__":
    main()
