import re
from pathlib import Path

import yaml

from signaldesk.setup import agent_skills
from signaldesk.setup.agent_skills import packaged
from tests.web.test_serve import Served


def test_an_agent_publishes_and_picks(room, over_mcp, ima):
    room.desk.configure(SIGNALDESK_SCHEDULE="* * * * * *")  # which a self-started worker must not keep
    room.add("m1", "t1", "r1")

    async def morning(call):
        assert "No edition has been published" in await call("pick_articles", numbers=[1], fails=True)
        await call("run_freshrss_openclaw_pipeline")
        published = await call("publish_digest")
        assert [delivery["status"] for delivery in published["deliveries"]] == ["sent"]
        assert await call("publish_digest") == published | {"is_new": False}
        assert "3. [r1]" in (await call("get_digest"))["content"]
        assert "r1" not in (await call("get_digest", form="public", date=published["date"]))["content"]
        for numbers in ("1，3", [1, 3], "[1, 3]"):
            picked = await call("pick_articles", numbers=numbers)
            assert [(story["title"], story["upload"]["status"]) for story in picked["stories"]] == [
                ("m1", "sent"),
                ("r1", "sent"),
            ]
        assert len((await call("get_article_summary_job_result", job_id=picked["job_id"]))["notes"]) == 2
        assert (await call("dismiss_articles", numbers=2))["stories"][0]["title"] == "t1"
        return {tool.name for tool in (await call.client.list_tools()).tools}

    tools = over_mcp(morning)
    assert (len(room.posts), len(ima.notes), len(room.app.runs.latest(None, 9).runs)) == (1, 2, 1)
    skill = packaged()["daily-digest"].decode()
    named = set(re.findall(r"`((?:get|list|run|resume|start|publish|pick|dismiss|search)_\w+)`", skill)) - {"run_id"}
    assert len(named) > 10 and named <= tools


def test_the_routes(room):
    room.consume("m1", "t1")
    served = Served(room.desk)
    assert served.get("/digest")["edition_id"] is None
    assert served.call("POST", "/digest/publish")["deliveries"][0]["status"] == "sent"
    assert "<html" in served.get("/digest?format=html&form=public&edition_id=1")["content"]
    served.get("/digest?edition_id=2", status=404)
    served.get("/digest?edition_id=1&next=true", status=422)
    served.call("POST", "/digest/picks", {"numbers": "1", "edition": 2}, 422)
    picked = served.call("POST", "/digest/picks", {"numbers": "1"})
    assert picked["status"] == "success" and served.get(f"/digest/picks/{picked['job_id']}") == picked
    served.get("/digest/picks/none", status=404)
    assert served.call("POST", "/digest/dismissals", {"numbers": [2]})["stories"][0]["title"] == "t1"


def test_skills_are_installed_and_updated_but_an_edited_one_stays(desk, tmp_path, monkeypatch):
    installed = desk.json("skills", "install", HOME=str(tmp_path), USERPROFILE=str(tmp_path), OPENCLAW_STATE_DIR="")
    digest, keywords = (Path(skill["path"]) for skill in installed["skills"])
    assert digest == tmp_path / ".openclaw" / "skills" / "daily-digest" / "SKILL.md"
    for path in (digest, keywords):
        assert yaml.safe_load(path.read_text("utf-8").split("---")[1])["name"] == path.parent.name
    digest.write_bytes(edited := digest.read_bytes() + b"Mine.\n")
    assert "kept" in desk.cli("skills", "install", "--dir", digest.parents[1], code=3).stdout
    monkeypatch.setattr(agent_skills, "packaged", lambda: dict.fromkeys(packaged(), b"Newer."))
    agent_skills.install(digest.parents[1])
    assert digest.read_bytes() == edited and keywords.read_bytes().startswith(b"Newer.")
