import pytest

from signaldesk.core.errors import InputError
from signaldesk.digest import config


def load(desk, content):
    desk.write(desk.home.digest_config, content)
    return config.load(desk.home)


def test_only_hugo_is_public_and_only_public_places_wait(desk):
    names = ["hugo", "feishu", "feishu_webhook", "email", "webhook"]
    assert [name for name in names if config.load(desk.home).form(name) == "public"] == ["hugo"]
    assert not config.load(desk.home).needs_approval("hugo")
    loaded = load(desk, {"approval": True, "email": {"form": "public"}})
    assert [name for name in names if loaded.needs_approval(name)] == ["hugo", "email"]


def test_it_is_read_as_people_write_it(desk):
    clean = load(
        desk, {"approval": True, "sections": {"news": "", "methods": ""}, "feishu_webhook": {"form": "public"}}
    )
    assert clean.section_order[:3] == ["news", "methods", "tools_and_workflows"] and len(clean.section_order) == 6
    for sections in (["资讯", "Methods"], "news，方法论", {"NEWS": None, "方法论": " "}):
        typed = {"_note": 1, "Approval": "true", "sections": sections, "feishuWebhook": {"Form": "Public "}}
        assert load(desk, typed | {"title": "", "hugo": None}) == clean


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"aproval": True}, "unknown key 'aproval'. Did you mean 'approval'"),
        ({"hugo": {"deplyo": "x"}}, "hugo: unknown key 'deplyo'. Did you mean 'deploy'"),
        ({"sections": ["opinion"]}, "Did you mean 'opinions'"),
        ({"title": "a", "Title": "b"}, "twice"),
        ({"email": "public"}, "email: expected an object"),
        ({"hugo": {"form": "internal"}}, "hugo.form"),
        *(
            ({"hugo": {"path": f"{start}{{date}}.md"}}, "inside")
            for start in ("../", "a\\..\\..\\", "/", "C:", "//h/s/")
        ),
        ({"hugo": {"path": "content/{month}-{day}.md"}}, "from day to day"),
        ({"hugo": {"path": "content/{dat}.md"}}, "Did you mean 'date'"),
        ({"hugo": {"path": "content/.{date}.md"}}, "Hugo ignores"),
        ({"hugo": {"deploy": "D:\tools\build"}}, "backslash"),
        ({"hugo": {"front_matter": {"URL": "https://a.invalid/{date}"}}}, "whole address"),
        ({"hugo": {"front_matter": {"slug": "daily"}}}, "from day to day"),
        ({"hugo": {"front_matter": {"publishDate": "{date}"}}}, "dated ahead"),
    ],
)
def test_a_fault_is_named_with_its_file(desk, content, cause):
    with pytest.raises(InputError, match=rf"digest\.json: .*{cause}"):
        load(desk, content)
