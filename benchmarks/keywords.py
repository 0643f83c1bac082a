"""The built-in keywords against jieba's TF-IDF, on abstracts whose authors chose keywords.

The folder holds JSON lists of records from CSL (Li et al., COLING 2022), with `title`, `abstract` and `keywords`.
F1 is that of the first five keywords, matched exactly but for case, and averaged over the records.
"""

import json
import logging
import warnings
from statistics import fmean, stdev

from benchmarks.table import Row
from signaldesk.reader.models import Article
from signaldesk.reader.summaries.extractive import summarize


def f1(found, wanted):
    found, wanted = ({term.lower() for term in terms} for terms in (found[:5], wanted))
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def rows(bench):
    files = sorted(bench.data("csl").glob("*.json"))
    with warnings.catch_warnings(action="ignore"):  # it is older than the Python it runs on
        import jieba.analyse
    jieba.setLogLevel(logging.WARNING)
    for file in files:
        ours, theirs = [], []
        for record in json.loads(file.read_bytes()):
            title, text, wanted = record["title"], record["abstract"], record["keywords"]
            ours.append(f1(summarize(Article(title=title, url="", text=text), "zh").summary.keywords, wanted))
            theirs.append(f1(jieba.analyse.extract_tags(f"{title}\n{text}", 5), wanted))
        error = stdev(a - b for a, b in zip(ours, theirs, strict=True)) / len(ours) ** 0.5
        yield Row(
            "Built-in keywords, F1@5",
            f"{len(ours)} abstracts of csl/{file.name}",
            fmean(ours),
            fmean(theirs),
            "jieba's TF-IDF",
            unit="",
            target="no worse",
            met=fmean(ours) >= fmean(theirs),
            note=f"The difference has a standard error of {error:.3f}",
        )
