from importlib.resources import files

import pytest

from signaldesk.core.markup import render
from signaldesk.reader.models import Article
from signaldesk.reader.sources.feed_formats import parse_feed
from signaldesk.reader.summaries.extractive import summarize
from tests.support.samples import article_html


def sample(name, position):
    entry = parse_feed(files("signaldesk.setup").joinpath("samples", name).read_bytes(), "").entries[position]
    return Article(title=entry.title, url=entry.link, **vars(render(entry.html)))


@pytest.mark.parametrize(
    ("article", "keyword", "category", "worth_keeping"),
    [
        (sample("zh.xml", 0), "筛选规则", "方法论", True),
        (sample("zh.xml", 2), "增量备份", "工具实践", True),
        (sample("zh.xml", 3), "离线模式", "资讯", False),
        (sample("zh.xml", 4), "站会", "观点评论", False),
        (sample("en.xml", 1), "Bloom filter", "技术解析", True),
        (sample("en.xml", 3), "discount", "其他", False),
    ],
)
def test_samples(article, keyword, category, worth_keeping):
    result = summarize(article, "zh")
    summary = result.summary
    assert (result.summarizer, summary.category, summary.worth_keeping) == ("extractive", category, worth_keeping)
    assert keyword in summary.keywords
    assert summary.summary[:15] in article.text
    assert summary.topics and summary.highlights and all(line in article.text for line in summary.highlights)


def test_topics_use_the_readers_own_names():
    assert summarize(sample("zh.xml", 1), "en").summary.topics == ["Databases"]
    assert summarize(sample("zh.xml", 1), "en", ["数据库", "检查点", "园艺"]).summary.topics[:2] == ["数据库", "检查点"]


@pytest.mark.parametrize("text", ["!!!", "1 2 3", "字" * 50_000, "x" * 50_000, "🙂"], ids=range(5))
def test_odd_texts_still_get_a_summary(text):
    assert 0 < len(summarize(Article(title="", url="", text=text), "zh").summary.summary) <= 600


def test_appeals_and_code_are_not_the_article():
    body = render(
        f"<p>点击上方蓝字关注我们，第一时间获取增量备份干货。</p>{article_html('a')}"
        f"<pre>{'restic_run(snapshot). ' * 9}</pre>"
    )
    summary = summarize(Article(title="增量备份", url="", **vars(body)), "zh").summary.model_dump_json()
    assert "蓝字" not in summary and "restic" not in summary
