import ast
import re
from pathlib import Path

import signaldesk
from signaldesk.core.words import catalogue
from signaldesk.web.console import causes


def test_every_translated_cause_is_still_raised_in_those_words():
    trees = (ast.parse(path.read_bytes()) for path in Path(signaldesk.__file__).parent.rglob("*.py"))
    texts = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    source = "\n".join(text for text in texts if isinstance(text, str))
    for key, words in catalogue(causes.__name__).items():
        longest = max(re.split(r"\{\w+\}", words["en"]), key=len).strip(" .:")
        assert key.startswith("pydantic_") or longest in source, key


def test_addresses_lose_all_but_their_host_and_unknown_causes_stay():
    raised = "Cannot read https://me:pw@feeds.example:81/k3y/rss?u=1: no complete answer within 30 s."
    assert causes.worded(raised, "zh") == "无法读取 https://feeds.example:81/…：30 秒内没有完整的响应。"
    assert causes.worded("Something {new}: it broke.", "zh") == "Something {new}: it broke."
