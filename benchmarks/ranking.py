"""Times ranking and `rules test`. Given a data folder, it also scores event grouping and learning from picks.

    python -m benchmarks.ranking [--items 10000] [--data FOLDER]

FOLDER holds articles-en/ (Scrapinghub's article extraction benchmark: truth.json and ID.html.gz), csl/dev.json
(CSL's titles, abstracts and keywords) and cmrc2018/passages.json (CMRC 2018's titles and texts).
"""

import argparse
import gzip
import html
import itertools
import json
import random
import re
import statistics
import time
from collections import Counter
from pathlib import Path

from benchmarks.timing import fresh_desk, seconds
from signaldesk.reader import feedback, taste
from signaldesk.reader.events.grouping import group
from signaldesk.reader.models import Article
from signaldesk.reader.ranking import stories
from signaldesk.reader.runs import store
from signaldesk.reader.runs.replay import replay
from signaldesk.reader.summaries import extractive
from signaldesk.terms.vocabulary import Vocabulary
from tests.fakes.greader import FakeGReader
from tests.fakes.model import SUMMARY, FakeModel, completion
from tests.reader.ranking.made import candidate, reports

WORDS = ["".join(chr(0x4E00 + random.Random(f"{n}/{i}").randrange(3000)) for i in range(2)) for n in range(30_000)]
SUMS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
# Model-labelled: the English articles that report one event, by the start of their ids.
EVENTS = {"14cc2a": 1, "686bb1": 1, "f344ca": 1, "156770": 2, "776a1c": 2, "9eef81": 3, "a078b3": 3}
# A reader picks the articles whose text matches.
TASTES = {
    "articles-en": ("Trump", "NASA|scientists"),
    "csl": ("患者|临床", "算法", "土壤|品种|产量"),
    "cmrc2018": ("车站", "鱼纲", "足球", "电影|专辑"),
}


def words(count):
    return "".join(random.choices(WORDS, cum_weights=SUMS, k=count))


def reply(*_):
    written = {"summary": words(50), "highlights": [words(12) for _ in range(4)], "category": "资讯"}
    return completion(SUMMARY | written | {"keywords": [words(2) for _ in range(6)]})


def cpu(work, *arguments):
    return min(seconds(work, *arguments, clock=time.process_time) for _ in range(3))


def speed(count):
    with fresh_desk() as desk, FakeGReader() as server, FakeModel() as model:
        desk.configure(server, model)
        model.script = reply
        for n in range(count):
            server.add(words(8), feed=n % 50 + 1, url=f"https://site.invalid/{n}", html=f"<p>{words(1000)}。</p>")
        result = desk.run(limit=count)
        candidates, db = result.payload.candidates, desk.app.db
        for size in (count // 100, count // 10, count):
            print(f"Ranking {size}: {cpu(stories, candidates[:size], 'zh') / size * 1000:.2f} ms of CPU an item")
        with db.writing() as conn:
            for one in candidates[:1000]:
                feedback.record(conn, one, "pick")
        with db.reading() as conn:
            print(f"Learning from 1,000 picks: {cpu(feedback.current_taste, conn, Vocabulary()):.2f} s")
            floor = cpu(lambda: sum(1 for _ in store.all_with_texts(conn, result.status.run_id)))
        took = cpu(replay, db, desk.home, "zh")
        print(f"Replaying {count}: {took:.2f} s, {took / floor:.1f} times reading their rows")


def summarised(title, text, **fields):
    summary = extractive.summarize(Article(title=title, url="", text=text), "zh").summary
    return text, candidate(**summary.model_dump(exclude={"url"}) | fields)


def corpora(folder):
    def read(name):
        return json.loads((folder / name).read_bytes())

    def title(name):
        page = gzip.decompress((folder / f"articles-en/{name}.html.gz").read_bytes()).decode(errors="replace")
        found = re.search(r'og:title"\s+content="([^"]+)', page) or re.search(r"(?s)<title[^>]*>(.*?)</title", page)
        return " ".join(html.unescape(found[1]).split()) if found else ""

    english = read("articles-en/truth.json").items()
    return {
        "articles-en": [summarised(title(name), page["articleBody"], item_id=name[:6]) for name, page in english],
        "csl": [summarised(one["title"], one["abstract"], keywords=one["keywords"]) for one in read("csl/dev.json")],
        "cmrc2018": [summarised(one["title"], one["text"]) for one in read("cmrc2018/passages.json")],
    }


def score_grouping(name, labelled):
    events, candidates = zip(*labelled, strict=True)
    pairs = itertools.combinations(zip(events, group(candidates), strict=True), 2)
    n = Counter((one[0] == other[0], one[1] == other[1]) for one, other in pairs)
    found, true = n[True, True], n[True, True] + n[True, False]
    print(f"{name}, {len(events)} items: {found} of {true} true pairs grouped, {n[False, True]} wrong")


def top_ten(articles, wanted, seed):
    """The wanted share of the next day's top ten, before and after up to five picks."""
    size = min(150, len(articles) // 2)
    drawn = [(bool(re.search(wanted, text)), one) for text, one in random.Random(seed).sample(articles, 2 * size)]
    first, second = drawn[:size], drawn[size:]
    picks = [one for is_wanted, one in first if is_wanted][:5]
    others = [one for _, one in first if one not in picks]
    learnt = taste.learn([taste.Opinion("pick", 1, one) for one in picks], others, Vocabulary())
    ranked = sorted(second, key=lambda pair: -taste.affinity(pair[1], learnt, Vocabulary())[0])
    return [statistics.mean(is_wanted for is_wanted, _ in day[:10]) for day in (second, ranked)]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--data", type=Path)
    arguments = parser.parse_args()
    score_grouping("Made-up reports", reports())
    for name, articles in corpora(arguments.data).items() if arguments.data else ():
        score_grouping(name, [(EVENTS.get(one.item_id, one.item_id), one) for _, one in articles])
        days = [top_ten(articles, wanted, seed) for wanted in TASTES[name] for seed in range(20)]
        before, after = map(statistics.mean, zip(*days, strict=True))
        print(f"  wanted articles in the top ten: {before:.0%} before picks, {after:.0%} after")
    random.seed(1)
    speed(arguments.items)


if __name__ == "__main__":
    main()
