"""The CPU time of ranking and `rules test`, and how well events are grouped and picks are learnt from.

articles-en/ holds Scrapinghub's article extraction benchmark (truth.json and ID.html.gz), csl/dev.json CSL's titles,
abstracts and keywords, and cmrc2018/passages.json CMRC 2018's titles and texts.
"""

import gzip
import html
import itertools
import json
import random
import re
import statistics
import time
from collections import Counter

from benchmarks.table import Row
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
        least = cpu(stories, candidates[:100], "zh") / 100
        for size in sorted({1000, count}):
            each = cpu(stories, candidates[:size], "zh") / size
            yield Row("Grouping and ordering", f"{size:,} items, CPU each", each, least, "100 items")
        with db.writing() as conn:
            for one in candidates[:1000]:
                feedback.record(conn, one, "pick")
        with db.reading() as conn:
            yield Row("Learning", "1,000 picks, CPU", cpu(feedback.current_taste, conn, Vocabulary()))
            floor = cpu(lambda: sum(1 for _ in store.all_with_texts(conn, result.status.run_id)))
        yield Row("`rules test`", f"{count:,} articles, CPU", cpu(replay, db, desk.home, "zh"), floor, "reading them")


def summarised(title, text, **fields):
    summary = extractive.summarize(Article(title=title, url="", text=text), "zh").summary
    return text, candidate(**summary.model_dump(exclude={"url"}) | fields)


def corpora(bench):
    def read(name):
        folder, file = name.split("/")
        return json.loads((bench.data(folder) / file).read_bytes())

    def title(name):
        page = gzip.decompress((bench.data("articles-en") / f"{name}.html.gz").read_bytes()).decode(errors="replace")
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
    given = f"{name}, {len(events)} items"
    return Row("One event's reports", given, found, true, "true pairs", "pairs", note=f"{n[False, True]} wrong")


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


def rows(bench):
    yield from speed(bench.size(1000, 10_000))
    yield score_grouping("made-up reports", reports())
    for name, articles in corpora(bench).items():
        yield score_grouping(name, [(EVENTS.get(one.item_id, one.item_id), one) for _, one in articles])
        days = [top_ten(articles, wanted, seed) for wanted in TASTES[name] for seed in range(20)]
        before, after = (100 * statistics.fmean(shares) for shares in zip(*days, strict=True))
        yield Row("Wanted in the top ten", f"{name}, up to five picks", after, before, "before picks", "%")
