import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import psutil
import pytest
import turbohtml

from signaldesk.core.errors import InputError
from signaldesk.digest.models import Section
from tests.support.desk import eventually
from tests.support.editions import ODD_URLS, TRAPS, edition, story, trapped

FIRST = edition(story(1), story(2))
LATER = edition(id=2, sections=[Section(key="methods", stories=[story(3)]), Section(key="news", stories=[story(4)])])
# All that a site may switch on to make more of a text, and a theme that parses every link.
SITE = {
    "hugo.toml": """baseURL = "/"
        enableEmoji = true
        disableKinds = ["home", "section", "taxonomy", "term", "RSS", "sitemap"]
        markup.goldmark.renderer.unsafe = true
        markup.goldmark.parser.attribute = {block = true, title = true}
        markup.goldmark.extensions.extras = {mark.enable = true, subscript.enable = true, insert.enable = true}
        markup.goldmark.extensions.passthrough = {enable = true, delimiters.block = [['\\[', '\\]'], ['$$', '$$']]}""",
    "layouts/_default/single.html": "<h1>{{ .Title }}</h1><main>{{ .Content }}</main><i>{{ .Params.series }}</i>",
    "layouts/_default/_markup/render-link.html": (
        '<a data-host="{{ (urls.Parse .Destination).Host }}" href="{{ .Destination | safeURL }}">'
        "{{ .Text | safeHTML }}</a>"
    ),
    "layouts/shortcodes/box.html": "<aside>{{ .Get 0 | safeHTML }}</aside>",
    "content/.keep": "",
}


class Blog:
    def __init__(self, desk, folder):
        self.desk, self.folder, self.page = desk, folder, folder / "content/posts/digest-2026-03-25.md"
        for name, content in SITE.items():
            desk.write(folder / name, content)
        desk.configure(HUGO_SITE_DIR=folder, SIGNALDESK_TIMEZONE="Asia/Shanghai")

    def configure(self, title=None, **hugo):
        self.desk.write(self.desk.home.digest_config, {"title": title, "hugo": hugo})

    def deploy_with(self, script, **hugo):
        self.desk.write(self.folder / "deploy.py", script)
        self.configure(deploy=f'"{sys.executable}" deploy.py', **hugo)

    def build(self):
        if (hugo := shutil.which("hugo")) is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Hugo is not installed")
        built = subprocess.run([hugo, "--cacheDir", self.folder / "cache"], cwd=self.folder, capture_output=True)
        assert built.returncode == 0, built.stdout + built.stderr
        [self.built] = (self.folder / "public").rglob("*.html")
        return turbohtml.parse(self.built.read_text("utf-8"))


@pytest.fixture
def blog(desk, tmp_path):
    return Blog(desk, tmp_path / "我的 blog")


def texts(page, selector):
    return [" ".join(element.text.split()) for element in page.select(selector)]


def test_every_trap_is_built_as_its_own_text(press, blog):
    title = '{{< x >}} "日报": --- } \\'
    blog.configure(title=title)
    assert press.publish(edition(*(trapped(3 * n, text) for n, text in enumerate(TRAPS)))).status == "sent"
    page = blog.build()
    assert texts(page, "h1") == [f"{title} · 2026-03-25"]
    assert texts(page, "h3") == [f"{3 * n}. {text}" for n, text in enumerate(TRAPS)]
    assert texts(page, "main p") == [
        line for text in TRAPS for line in (f"{text} · 3月24日 · {text}", f"{text} 。", f"另见：{text}")
    ]
    assert texts(page, "li") == [f"{text} ！" for text in TRAPS]
    assert {element.tag for element in page.select("main *")} == {"h2", "h3", "p", "a", "ul", "li"}
    assert {link.attrs["href"] for link in page.select("a")} == {"https://news.invalid/a"}
    assert "SECRET" not in blog.page.read_text("utf-8")


def test_no_address_breaks_the_build(press, blog):
    press.publish(edition(*(story(n, url=url) for n, url in enumerate(ODD_URLS))))
    assert [link.attrs["href"] for link in blog.build().select("a")] == list(filter(None, ODD_URLS.values()))


def test_the_traps_stay_text_in_a_users_template(desk, press, blog):
    template = """{% macro twice(it) %}{{ it }}{{ it }}{% endmacro %}
{% for section in digest.sections %}{% for story in section.stories %}
#### {{ story.title }}

{{ story.title }}

<span title="{{ story.title }}">{{ twice(story.source) }}</span>

{% raw %}{{< box {% endraw %}"{{ story.keywords | join }}"{% raw %} >}}{% endraw %}


> {{ story.title[:7] }}{{ story.title[:3] }}

{% endfor %}{% endfor %}"""
    desk.write(desk.home.digest_config.with_name("page.md"), template)
    blog.configure(template="page.md")
    press.publish(edition(*(trapped(n, text) for n, text in enumerate(TRAPS))))
    page = blog.build()
    assert texts(page, "h4") == texts(page, "aside") == [it.attrs["title"] for it in page.select("span")] == TRAPS
    assert texts(page, "main > p") == [line for text in TRAPS for line in (text, text * 2)]
    assert {element.tag for element in page.select("main *")} == {"h4", "p", "span", "aside", "blockquote"}


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Etc/GMT+12"])
def test_todays_page_is_built_at_once_under_its_own_date(desk, press, blog, zone):
    desk.configure(SIGNALDESK_TIMEZONE=zone)
    blog.configure(path=r"content\daily\{year}\{month}-{day}\index.md", front_matter={"series": "S{year}"})
    today = datetime.now(ZoneInfo(zone)).date()
    press.publish(edition(story(1), date=today.isoformat(), created_at=datetime.now(UTC)))
    assert texts(blog.build(), "i") == [f"S{today.year}"]
    assert blog.built == blog.folder / f"public/daily/{today:%Y/%m-%d}/index.html"


@pytest.mark.usefixtures("each_database")
def test_a_later_edition_extends_the_page_and_a_retry_does_not_shrink_it(press, blog):
    blog.deploy_with("raise SystemExit(1)")
    failed = press.publish(FIRST)
    blog.configure()
    blog.page.write_bytes(blog.page.read_bytes().replace(b"\n", b"\r\n"))  # as git does on Windows
    assert press.publish(LATER, FIRST).status == press.retry(failed).status == "sent"
    headings = ["资讯", "1. 标题 1", "2. 标题 2", "方法论", "3. 标题 3", "资讯（续）", "4. 标题 4"]
    assert texts(blog.build(), "h2, h3") == headings


@pytest.mark.parametrize("ours", [True, False])
def test_a_page_that_is_edited_or_not_ours_is_left(desk, press, blog, ours):
    if ours:
        press.publish(FIRST)
    desk.write(blog.page, mine := (blog.page.read_text("utf-8") if ours else "") + "我的话")
    for _ in range(2):
        send = press.publish(LATER, FIRST)
        assert send.status == "failed" and "left as it is" in send.last_error and blog.page.read_text("utf-8") == mine
    blog.page.unlink()
    assert press.publish(LATER, FIRST).status == "sent" and "标题 1" in blog.page.read_text("utf-8")


def test_nothing_kept_makes_no_page(press, blog):
    assert press.publish(edition()) is None and press.check("hugo")[0] == "ok" and not blog.page.parent.exists()


def test_a_link_does_not_lead_out_of_the_site(press, blog, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    blog.page.parent.symlink_to(outside)
    assert "outside the site" in press.publish(FIRST).last_error and not list(outside.iterdir())


def test_a_folder_that_is_no_site_is_named(desk, press, blog):
    desk.configure(HUGO_SITE_DIR=blog.folder / "content")
    assert "no Hugo site" in press.publish(FIRST).last_error


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("\n{{< box >}}", "line 2.*raw"),
        ("{{ digest.sections[0].stories[0].titel }}", "titel"),
        ("---\ntitle: {{ digest.title }}\n---", "front_matter"),
    ],
)
def test_a_faulty_template_is_named_by_the_doctor_and_the_send(desk, press, blog, template, cause):
    desk.write(desk.home.root / "page.md", template)
    blog.configure(template="page.md")
    with pytest.raises(InputError, match=cause):
        press.check("hugo")
    assert "page.md" in press.publish(FIRST).last_error and not blog.page.exists()


def test_the_deploy_runs_once_in_the_site_without_articles_or_our_secrets(press, blog, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "sk-123456")
    blog.deploy_with("import json, os; json.dump(dict(os.environ), open('seen', 'a'))")
    press.check("hugo")
    assert [press.publish(FIRST).status for _ in range(2)] == ["sent", "sent"]
    seen = json.loads((blog.folder / "seen").read_text("utf-8"))
    assert (seen["DIGEST_DATE"], seen["DIGEST_PAGE"]) == ("2026-03-25", "content/posts/digest-2026-03-25.md")
    assert "标题" not in str(seen) and "sk-123456" not in str(seen)


def test_a_failed_deploy_says_why_and_is_run_again(press, blog, monkeypatch):
    monkeypatch.setenv("PAGES_TOKEN", "tok3n-b")
    blog.deploy_with("raise SystemExit('fatal: no access to https://tok3n-a@git.invalid/x with tok3n-b')")
    send = press.publish(FIRST)
    assert send.status == "failed" and "code 1. It said: fatal: no access to https://git.invalid" in send.last_error
    assert "tok3n" not in send.last_error
    blog.deploy_with("open('deployed', 'w')")
    assert press.publish(FIRST).status == "sent" and (blog.folder / "deployed").exists()


def test_a_deploy_that_hangs_is_stopped_with_its_children(press, blog):
    script = "import os, time; print(os.getpid(), file=open('pid', 'w'), flush=True); time.sleep(60)"
    blog.deploy_with(script, deploy_timeout_seconds=1.5)
    assert "stopped after 1.5 s" in press.publish(FIRST).last_error
    pid = int((blog.folder / "pid").read_text("utf-8"))
    eventually(
        lambda: not any(it.pid == pid and it.info["status"] != "zombie" for it in psutil.process_iter(["status"]))
    )
