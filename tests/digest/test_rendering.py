from datetime import timedelta, timezone
from xml.etree import ElementTree

import feedparser
import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from signaldesk.core.words import catalogue
from signaldesk.digest import rendering
from signaldesk.digest.config import Config
from signaldesk.digest.models import Coverage
from signaldesk.digest.rendering import atom, html, letter, markdown, text
from signaldesk.reader.models import SECTIONS
from tests.support.editions import ODD_URLS, TRAPS, edition, story, trapped

ATOM = "{http://www.w3.org/2005/Atom}"
AS_HTML = {
    "markdown": lambda *given: MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown(*given)),
    "html": html,
    "letter": letter,
    "atom": lambda it, *config: ElementTree.fromstring(atom([it], *config)).findtext(f"{ATOM}entry/{ATOM}content"),
}
each_format = pytest.mark.parametrize("render", AS_HTML.values(), ids=AS_HTML)


def texts(markup, selector):
    return [element.text for element in turbohtml.parse(markup).select(selector)]


def shape(markup):
    return [(element.tag, sorted(element.attrs)) for element in turbohtml.parse(markup).select("*")]


@each_format
def test_numbers_show_as_given_and_others_text_stays_text(render):
    shown = render(edition(*(trapped(50 - 2 * n, it) for n, it in enumerate(TRAPS))))
    assert texts(shown, "h3")[:-1] == [f"{50 - 2 * n}. {it}" for n, it in enumerate(TRAPS)]
    assert {f"{it} 。" for it in TRAPS} <= set(texts(shown, "p"))
    assert shape(shown) == shape(render(edition(*(trapped(n, "plain") for n in range(len(TRAPS))))))


@each_format
@given(st.text("a中1 \n\t\x00\ufffe\\`*_[]()<>&#;!|~=-+.:{}%$", max_size=12))
def test_no_text_changes_a_pages_shape(render, it):
    assert shape(render(edition(trapped(1, f"{it}x{it}")))) == shape(render(edition(trapped(1, "plain"))))


@each_format
def test_links_are_web_addresses_without_a_login(render):
    shown = render(edition(*(story(n, url=url) for n, url in enumerate(ODD_URLS)), review=[]))
    links = [link.attrs["href"] for link in turbohtml.parse(shown).select("h3 a")]
    assert links == list(filter(None, ODD_URLS.values())) and len(texts(shown, "h3")) == len(ODD_URLS)


@pytest.mark.parametrize("render", [*AS_HTML.values(), text])
@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_public_form_shows_nothing_internal(render, language):
    internal = edition(story(1), language=language)
    marks = ["SECRET rule", "SECRET rank", "SECRET review", "SECRET source", "SECRET term", "12,345"]
    assert all(mark in render(internal) for mark in marks)
    public = render(internal.model_copy(update={"form": "public"}))
    assert public == render(internal.public()) and "标题 1" in public and not any(mark in public for mark in marks)


@each_format
def test_titles_come_from_the_config_and_an_empty_edition_says_so(render):
    assert texts(render(edition(story(1)), Config(sections={"news": "<要闻>"})), "h2")[0] == "<要闻>"
    assert "No story was kept" in render(edition(language="en").public())


def test_the_page_loads_nothing():
    page = html(edition(story(1)))
    assert not turbohtml.parse(page).select("[src], script, link[href^=http]")
    assert "url(" not in page and "@import" not in page


def test_markdown_opens_no_shortcode():
    shown = markdown(edition(trapped(1, TRAPS[0])))
    assert "{{<" not in shown and "{{%" not in shown


def test_a_feed_is_newest_first_and_its_ids_last():
    first = edition(story(1))
    second = edition(story(100), id=2, review=[], created_at=first.created_at + timedelta(hours=5))
    feed = feedparser.parse(atom([first, second], Config(title="A & B")))
    assert not feed.bozo and feed.version == "atom10" and feed.feed.updated == "2026-03-25T04:00:00+00:00"
    assert [entry.title for entry in feed.entries] == ["A & B · 2026-03-25 · #100", "A & B · 2026-03-25"]
    elsewhere = first.model_copy(update={"created_at": first.created_at.astimezone(timezone(timedelta(hours=8)))})
    assert feedparser.parse(atom([elsewhere])).entries[0].id == feed.entries[1].id != feed.entries[0].id
    assert feedparser.parse(atom([second])).feed.id == feedparser.parse(atom([first])).feed.id


def test_both_languages_have_every_word_and_section():
    words = catalogue(rendering.__name__)
    assert set(SECTIONS.values()) <= words.keys()
    for forms in words.values():
        assert forms.keys() == {"zh", "en"}


def test_a_separate_report_shows_its_headline():
    other = {"item_id": "x", "title": "另一个标题", "url": "https://other.invalid/", "source_name": "别处"}
    for is_own_report in (False, True):
        shown = edition(story(1, also_reported_by=[Coverage(**other, is_own_report=is_own_report)]))
        assert ("另一个标题" in rendering.markdown(shown)) == is_own_report
