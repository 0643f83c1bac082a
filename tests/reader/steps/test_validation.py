import pytest

from signaldesk.reader.models import Article
from signaldesk.reader.steps.validation import validate
from tests.fakes.model import SUMMARY

HEAD = {"title": "幂等", "url": "https://site.invalid/1"}
ARTICLE = Article(text="重试 1,200 次以后，仍然幂等。", **HEAD)


def findings(**changed):
    checked = validate({k: v for k, v in (HEAD | SUMMARY | changed).items() if v is not None}, ARTICLE)
    assert checked.valid == (not checked.errors)
    return [finding.field for finding in checked.errors], [finding.field for finding in checked.warnings]


def test_a_sound_summary():
    assert findings(summary="重试了1200次。") == ([], [])


@pytest.mark.parametrize(
    "fault",
    [
        {"summary": None},
        {"summary": " "},
        {"summary": "长" * 5000},
        {"category": "新闻"},
        {"worth_keeping": "true"},
        {"keywords": "重试"},
        {"highlights": ["要点"] * 30},
        {"title": "另一篇"},
        {"url": "https://site.invalid/2"},
    ],
)
def test_a_fault_is_named_by_its_field(fault):
    assert findings(**fault)[0] == list(fault)


def test_every_fault_is_named_at_once():
    assert findings(topics=["a", 1], reason=None, url="x")[0] == ["topics.1", "reason", "url"]
    assert [finding.field for finding in validate([], None).errors] == ["(file)"]


def test_what_the_article_does_not_say_is_a_warning():
    assert findings(highlights=["快了 37%"], keywords=["重试", "区块链"]) == ([], ["highlights.0", "keywords.1"])
