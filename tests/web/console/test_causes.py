import ast
import re
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

import signaldesk
from signaldesk.core.errors import InputError, NotFound, suggest, validated
from signaldesk.core.words import catalogue
from signaldesk.digest.editions import store
from signaldesk.web.console import causes

KNOWN = {key: words["en"] for key, words in catalogue(causes.__name__).items()}


@cache
def source():
    """Each string in the code, and each stretch of one between two values, on a line of its own."""
    trees = (ast.parse(path.read_bytes()) for path in Path(signaldesk.__file__).parent.rglob("*.py"))
    texts = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return "\n".join(["", *(text.strip(" .:") for text in texts if isinstance(text, str)), ""])


def is_raised(english):
    """Each stretch between two values is a whole string, or all of one but the name of its field.

    An {example} is part of the string that holds it.
    """
    pieces = (re.escape(piece.strip(" .:")) for piece in re.split(r"\{(?!example)\w+\}", english))
    return all(re.search(rf"\n(\w+: )?{piece}\n".replace(r"\{example\}", ".+"), source()) for piece in pieces)


def test_every_translated_cause_is_still_raised_in_those_words():
    raised_below = ("pydantic_", "no_edition", "no_choices")  # their words do not stand whole in our code
    assert [key for key, english in KNOWN.items() if not key.startswith(raised_below) and not is_raised(english)] == []
    assert not is_raised("Signal {id} has been settled.") and not is_raised("A signal {id} was merged into {into}.")


def test_no_cause_is_hidden_by_an_earlier_one():
    for key, words in catalogue(causes.__name__).items():
        english, chinese = (re.sub(r"\{\w+\}", "7", words[language]) for language in ("en", "zh"))
        assert causes.worded(english, "zh") == chinese, key


def test_composed_causes_are_still_in_the_words_that_are_translated(desk):
    with desk.app.db.writing() as conn, pytest.raises(NotFound) as raised:
        conn.execute(store.editions.insert().values(id=1, date="2026-03-25", kept=0, content={}))
        store.find(conn, day=date(2026, 3, 24))
    assert causes.worded(str(raised.value), "zh") == "2026-03-24 没有日报。最新的是 2026-03-25 的第 1 期。"
    assert causes.worded(suggest("小李", []), "zh") == "请先添加。"


def test_pydantics_faults_are_still_in_the_words_that_are_translated():
    class Form(BaseModel):
        a: str
        b: int
        c: Annotated[int, Field(ge=1)]
        d: Annotated[int, Field(le=1)]
        e: list[int]
        f: str
        g: Annotated[str, Field(max_length=2)]
        h: Annotated[list[int], Field(max_length=2)]

    with pytest.raises(InputError) as raised:
        validated(Form, {"b": "x", "c": 0, "d": 2, "e": 1, "f": 1, "g": "xxx", "h": [1, 2, 3]})
    assert re.findall("[A-Za-z]+", causes.worded(str(raised.value), "zh")) == list("abcdefgh")


@pytest.mark.parametrize(
    ("raised", "shown"),
    [
        (
            "Cannot read https://me:pw@feeds.example:81/k3y/rss?u=1: no complete answer within 30 s.",
            "无法读取 https://feeds.example:81/…：30 秒内没有完整的响应。",
        ),
        (
            "Nothing was imported.\na.xlsx, sheet 任务, row 3, column 截止: '2月30日': there is no such day.",
            "没有导入任何内容。\na.xlsx 工作表 任务 第 3 行「截止」列：「2月30日」：没有这一天。",
        ),
        (
            "a.csv, row 2, column 负责人: there is no member called '小李'. Choose from: (none).",
            "a.csv 第 2 行「负责人」列：没有叫「小李」的成员。请先添加。",
        ),
        (
            "a.csv, row 4, column 姓名: '小王' is also in a.csv, row 2.",
            "a.csv 第 4 行「姓名」列：「小王」在 a.csv 第 2 行已经出现过。",
        ),
        ("a.xlsx, sheet 成员, column 工号", "a.xlsx 工作表 成员「工号」列"),
        ("Something {new}: it broke.", "Something {new}: it broke."),
    ],
)
def test_a_cause_is_translated_part_by_part_and_shows_only_hosts(raised, shown):
    assert causes.worded(raised, "zh") == shown
