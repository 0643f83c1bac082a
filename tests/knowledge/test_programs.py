import json


def test_add_search_and_remove(desk, tmp_path):
    empty = desk.cli("search", "飞书", "--json")
    assert json.loads(empty.stdout) == {"items": []} and "knowledge add" in empty.stderr
    desk.write(tmp_path / "docs" / "empty.md", "")
    assert "empty.md" in desk.cli("knowledge", "add", "docs", code=2).stderr
    desk.write(path := tmp_path / "docs" / "a.txt", "我们用飞书\x1b[31m开会 every week")
    assert desk.json("knowledge", "add", "docs", code=3)["indexed"] == 1
    (hit,) = desk.json("search", "飞书", "weeks", "--kind", "document", encoding="cp1252")["items"]
    assert hit.pop("score") > 0
    assert hit == {"title": "a", "source": str(path), "snippet": "我们用飞书[31m开会 every week", "kind": "document"}
    assert f"1. [document] a\n   {path}\n" in desk.cli("search", "飞").stdout
    assert "empty" in desk.cli("search", " ", code=2).stderr
    assert desk.json("knowledge", "remove", path)["removed"] == 1


def test_an_agent_gets_a_result_that_fits(library, over_mcp):
    library.put(**{f"https://example.org/{n}": "缓存失效以后需要重建。" * 40 for n in range(100)})

    async def conversation(call):
        assert len((await call("search_knowledge", query="缓存"))["items"]) == 10
        result = await call.client.call_tool("search_knowledge", {"query": "缓存", "limit": 100})
        assert 10_000 < len(result.content[0].text) < 15_000
        assert await call("search_knowledge", query="缓存", kind="note") == {"items": []}
        assert "empty" in await call("search_knowledge", query="", fails=True)

    over_mcp(conversation)
