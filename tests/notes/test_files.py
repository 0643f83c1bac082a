import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from signaldesk.core.markdown import escape, link
from signaldesk.core.text import printable
from signaldesk.notes import sink
from signaldesk.reader.models import Item, Summary
from signaldesk.rules.models import FilterDecisionResult
from tests.fakes.model import SUMMARY

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def sunk(desk, title="标题", item_id="1", decision="keep", **summary):
    item = Item(item_id=item_id, title=title, url=f"https://site.invalid/{item_id}")
    verdict = FilterDecisionResult(decision=decision, matched_rules=[], reasons=[], labels=[], priority=0, matches=[])
    given = Summary(title=title, url=item.url, **SUMMARY | summary)
    return Path(sink.write(desk.app.db, desk.home.knowledge_base, item, given, verdict, "zh").path)


def front_matter(path):
    return yaml.safe_load(re.match(r"---\n(.*?)\n---\n", path.read_text("utf-8"), re.S)[1])


@pytest.mark.parametrize(
    "title",
    ["CON", "nul.txt", 'a<b>:"c"/d\\e|f?g*', "../../up", "no", "1e3", "尾巴. ", "😀", "长" * 300, "x: [y] #z ---"],
)
def test_any_title_gives_a_safe_name_and_survives_the_front_matter(desk, title):
    path = sunk(desk, title)
    assert path.parent == desk.home.knowledge_base and len(path.name.encode()) < 255
    assert re.fullmatch(r'[^<>:"/\\|?*#^\[\].]+-[0-9a-f]{8}\.md', path.name)
    assert front_matter(path)["title"] == title.strip()


def test_tags_are_ones_that_obsidian_takes(desk):
    keywords = ["C", "C++", "C#", "AI Agent", "2026", "Node.js"]
    properties = front_matter(sunk(desk, keywords=keywords))
    assert properties["tags"] == ["可靠性", "C", "Cpp", "Csharp", "AI-Agent", "Node-js"]
    assert (properties["keywords"], properties["decision"]) == (keywords, "keep")


def test_a_note_replaces_only_itself_and_only_if_unedited(desk):
    first, namesake = sunk(desk, "Weekly"), sunk(desk, "WEEKLY", item_id="2")
    assert first.name.lower() != namesake.name.lower()
    assert sunk(desk, "Weekly", summary="改过的摘要。") == first and "改过的摘要" in first.read_text("utf-8")
    first.write_bytes(edited := first.read_bytes() + b"My own remark.\n")
    second = sunk(desk, "Weekly")
    assert second != first and first.read_bytes() == edited
    assert sunk(desk, "Weekly") == second


def test_what_is_dropped_is_set_apart_and_not_searched(desk):
    kept, dropped = sunk(desk), sunk(desk, item_id="2", decision="drop")
    assert dropped.parent.name == "dropped"
    assert [hit.source for hit in desk.search("要点")] == [str(kept)]
    sunk(desk, decision="drop")
    assert not kept.exists() and desk.search("要点") == []


@given(st.text("ab1 中\n*_`[]()<>!#&;\\|~-+=.:$%", min_size=1, max_size=12), st.sampled_from(["", "- ", "# "]))
def test_escaped_text_renders_as_itself(text, before):
    inline = [token for token in MARKDOWN.parse(before + escape(text)) if token.type == "inline"]
    children = [child for token in inline for child in token.children]
    assert {child.type for child in children} <= {"text"}
    assert "".join(child.content for child in children) == " ".join(printable(text).split())


def test_only_a_web_address_becomes_a_link():
    assert link("a", "javascript:alert(1)") == "a"
    assert link("a", "https://site.invalid/a) ![x](b") == "[a](https://site.invalid/a%29%20!%5Bx%5D%28b)"
