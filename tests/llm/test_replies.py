import json

import pytest

from signaldesk.llm.replies import InvalidReply, parse
from signaldesk.reader.summaries.by_model import SummaryReply
from tests.fakes.model import SUMMARY

GOOD = json.dumps(SUMMARY, ensure_ascii=False)


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{GOOD}\n```",
        f"Here it is: {GOOD} Anything else?",
        f'<think>maybe {{"a": 1}}</think>{GOOD}',
        f"the opening tag is missing {{</think>{GOOD}",
        GOOD[:-1] + ",}",
        GOOD.replace('"', "'"),
        json.dumps({"result": SUMMARY}),
        json.dumps(
            SUMMARY | {"keywords": "重试，幂等", "category": "Methodology", "worth_keeping": "true", "url": "x"}
        ),
    ],
)
def test_what_can_be_mended_is(content):
    assert parse(content, SummaryReply).model_dump() == SUMMARY


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("", "no JSON"),
        (GOOD[:30], "category"),
        (GOOD.replace("方法论", "体育"), "category"),
        (GOOD.replace("一段摘要。", " "), "summary"),
    ],
)
def test_what_cannot_is_named(content, named):
    with pytest.raises(InvalidReply, match=named):
        parse(content, SummaryReply)
