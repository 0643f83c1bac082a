import subprocess
import sys

import pytest

from signaldesk.reader.extraction import pages

TITLE = "Why the queue fell behind"
H1 = f"<h1>{TITLE}</h1>"
MENU = "<div>" + "".join(f"<a href='/{n}'>NOISE department {n}</a> " for n in range(12)) + "</div>"
ZH = "仓库在夜里补录了积压的订单，第二天早上各个门店的库存数字终于对得上了。"


def prose(name, count=3, tag="p"):
    line = "the workers took each message in turn, and nobody noticed how long the slow ones had waited."
    return "".join(f"<{tag}>{name}{n} {line}</{tag}>" for n in range(count))


def read(body, title=f"{TITLE} | Site"):
    html = f"<!doctype html><title>{title}</title>{MENU}{body}<footer>{prose('NOISE', 2)}</footer>"
    return pages.read_page(html.encode(), "utf-8", "https://www.site.invalid/posts/1")


@pytest.fixture
def quickly(monkeypatch):
    monkeypatch.setattr(pages, "_second_opinion", lambda source: pytest.fail("the page was in doubt"))


LAYOUTS = {
    "long comments": f"<div>{H1}<div>{prose('FIRST', 2)}{prose('LAST', 1)}</div><div id=comments>"
    + f"<div class=comment>{prose('NOISE', 30)}</div>" * 9,
    "a wrapper named after its sidebar": f"<div class='has-sidebar tag-social'>{H1}{prose('FIRST')}{prose('LAST')}"
    f"<div class=sidebar>{prose('NOISE', 20)}</div></div>",
    "a post named after its tags": f"<div>{H1}<article class='post tag-social category-advertising'>{prose('FIRST', 9)}"
    f"{prose('LAST')}</article><div>{prose('NOISE')}</div></div>",
    "split over siblings": f"<article>{H1}<div class=row><div>{prose('FIRST', 20)}</div></div>"
    f"<div class=ad>{prose('NOISE')}</div><div class=row><div>{prose('LAST', 1)}</div></div></article>",
    "a short piece above longer ones": f"<article>{H1}<div>{prose('FIRST', 2)}{prose('LAST', 1)}</div></article>"
    f"<div>{prose('NOISE', 20)}</div>",
    "teasers below": f"<div>{H1}<div>{prose('FIRST')}{prose('LAST')}</div><ul>"
    + f"<li><div><a href=/2>NOISE, and what else we wrote this week</a>{prose('NOISE', 1, 'div')}</div>" * 9
    + "</ul></div>",
    "a long standfirst": f"<article><header>{H1}{prose('FIRST')}</header><div>{prose('LAST', 8)}</div></article>",
    "mostly code": f"<div>{H1}{prose('FIRST', 1)}<div class=highlight><pre>{'queue.put(item)<br>' * 300}</pre></div>"
    f"{prose('LAST', 1)}</div>",
    "manual": f"<div class=toc>{prose('NOISE', 9, 'li')}</div><section>{H1}{prose('FIRST', 1)}"
    f"<section id=usage>{prose('usage', 20)}</section><section id=cookies>{prose('LAST', 1)}</section></section>",
    "forum": H1
    + "<div>"
    + "".join(
        f"<table class=post><tr><td class=author>NOISE<td><div>{prose(name, count)}</div></table>"
        for name, count in [("FIRST", 2), ("reply", 6), ("LAST", 1)]
    )
    + "</div>",
    "all within a form": f"<form>{H1}{prose('FIRST')}{prose('LAST')}</form>{prose('after', 1)}",
    "portal": f"<table><tr><td>{MENU}<td><b>{TITLE}</b><div><font>FIRST{ZH}<br><br>{ZH}<br>"
    f"<span style='display:none'>NOISE</span>{ZH}LAST</font></div><ul>"
    + f"<li><a href=/2>NOISE{ZH}</a> 03-02</li>" * 20
    + "</ul></table>",
}


@pytest.mark.usefixtures("quickly")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_whole_article_and_nothing_else(layout):
    text = read(LAYOUTS[layout]).body.text
    assert "FIRST" in text and "LAST" in text and "NOISE" not in text


@pytest.mark.usefixtures("quickly")
def test_markdown_keeps_the_articles_structure():
    page = read(
        f"<article>{H1}{prose('a')}<div><h2><a href='#fix'>The fix</a></h2></div>"
        "<pre><code class=language-python><span class=hljs-comment># once</span>\nif late:\n    drop()</code></pre>"
        "<table><tr><td><pre>1<br>2</pre><td><pre>wait()<br>retry()</pre></table>"
        "<pre><div><a href=/api>Queue</a></div></pre>"
        "<p>It was explained well enough by <span class=author>the vendor</span> in <a href=/faq>an answer</a>.</p>"
        "<ol><li>Stop<li>Drain</ol><ul><li><a href='https://other.invalid/q'>A paper on queues</a></ul>"
        "<table><tr><th>Queue<th>Wait<tr><td>mail<td>9 s</table><h1>Afterwards</h1>"
        "<ul><li><a href='https://site.invalid/2'>NOISE, our next post</a></ul></article>"
    )
    for part in (
        "## [The fix](https://www.site.invalid/posts/1#fix)",
        "```python\n# once\nif late:\n    drop()\n```",
        "```\nwait()\nretry()\n```",
        "```\nQueue\n```",
        "by the vendor in [an answer](https://www.site.invalid/faq).",
        "1. Stop\n2. Drain",
        "[A paper on queues](https://other.invalid/q)",
        "| mail | 9 s |",
        "# Afterwards",
    ):
        assert part in page.body.markdown
    assert page.headline == TITLE and TITLE not in page.body.text and "NOISE" not in page.body.text


@pytest.mark.parametrize(
    "body",
    [
        f"<div id=app></div><script src=a.js></script><noscript><article>{prose('FOUND', 6)}</article></noscript>",
        f"{H1}<article class=sponsored>{prose('FOUND', 6)}</article>",
        f"<article>{H1}<ul>{''.join(f'<li>FOUND and fixed bug {n}' for n in range(30))}</ul></article>",
    ],
    ids=["for browsers without scripts", "named like the frame", "no sentences"],
)
def test_a_doubtful_page_gets_a_second_opinion(body):
    assert "FOUND" in read(body).body.text


def test_an_index_page_gives_every_teaser():
    cards = "".join(f"<article><h2><a href=/{n}>Post</a></h2>{prose(f'CARD{n}', 1)}</article>" for n in range(5))
    text = read(f"<main>{cards}</main>", title="Site").body.text
    assert text.count("CARD") == 5 and "NOISE" not in text


@pytest.mark.parametrize("html", ["", "<frameset></frameset>", "<div id=app></div><script>start()</script>"])
def test_a_shell_has_no_article(html):
    page = pages.read_page(html.encode(), None, "https://site.invalid/")
    assert (page.body.text, page.has_scripts) == ("", "script" in html)


@pytest.mark.parametrize("tag", ["<div>", "<b>", "<table><tr><td>", "<ul><li>"])
def test_nesting_deeper_than_the_stack(tag):
    assert "deep2" in read(tag * 3000 + prose("deep")).body.text


def test_a_plain_page_does_not_load_trafilatura():
    code = (
        "import sys; from signaldesk.reader.extraction.pages import read_page;"
        f"assert read_page({prose('a').encode()!r}, None, '').body.text; assert 'trafilatura' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_links_to_other_sites_under_the_same_suffix_are_no_menu(quickly):
    links = "".join(f"<li><a href=https://{site}.com.cn/1>Read on {site}</a>" for site in ("one", "other"))
    own = "<ul><li><a href=https://news.site.com.cn/2>NOISE</a></ul>"
    html = f"<article>{H1}{prose('FIRST')}<ul>{links}</ul>{own}</article>"
    text = pages.read_page(html.encode(), "utf-8", "https://www.site.com.cn/1").body.text
    assert "Read on other" in text and "NOISE" not in text
