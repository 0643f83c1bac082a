"""Any text, written by us and read back by somebody else's parser."""

import email
import email.policy
import html
import json
import re
from datetime import UTC
from email.headerregistry import Address

import turbohtml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from signaldesk.chat.feishu import cards
from signaldesk.digest import rendering
from signaldesk.digest.config import Config
from signaldesk.digest.destinations import feishu_webhook, hugo_page
from signaldesk.digest.destinations.email import Mailing, compose
from signaldesk.digest.destinations.feishu import Feishu
from signaldesk.digest.destinations.feishu_parts import Block
from signaldesk.digest.rendering.outline import Link
from tests.support.editions import edition, trapped

PIECES = [
    *"a中 \n\r\t\\`*_[]()<>&#;!|~=-+.:{}%$\"'@\x00\x85\u2028\u200b",
    *("{{<", "{{%", "<at id=all>", "](", "*a*", "&amp;", "&#60;", "1.", "---", "=?utf-8?q?=0A?=", "Bcc: ", "x" * 80),
]
TEXTS = (st.lists(st.sampled_from(PIECES), max_size=4) | st.permutations(PIECES)).map("".join)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def seen(text):
    return " ".join(re.sub("[\x00\r\x85\u200b]", "", text).split())


def tags(markup):
    return [element.tag for element in turbohtml.parse(markup).select("*")]


@given(TEXTS)
def test_a_title_reads_back_from_html(text):
    page = turbohtml.parse(rendering.html(edition(trapped(1, f"x{text}x"))))
    assert page.select_one("h3 a").text.endswith(seen(f"x{text}x"))


def test_a_hugo_page_keeps_its_front_matter_and_shape(desk):
    def written(text):
        config = Config(hugo={"front_matter": {"own": text.replace("{", "{ ")}})  # no placeholder
        page = hugo_page.page([edition(trapped(1, text), form="public")], config, desk.home, UTC)
        front_matter, end = json.JSONDecoder().raw_decode(page)
        return front_matter, page[end:]

    @given(TEXTS)
    def check(text):
        front_matter, body = written(text := f"{text}中.{text}")
        assert front_matter == plain_front_matter | {"own": text.replace("{", "{ ")}
        assert "{{" not in body and tags(shown := MARKDOWN.render(body)) == tags(MARKDOWN.render(plain_body))
        assert turbohtml.parse(shown).select_one("h3 a").text.endswith(seen(text))

    plain_front_matter, plain_body = written("plain")
    check()


@given(TEXTS)
def test_a_feishu_link_has_its_label_and_its_address_and_no_more(text):
    shown = MARKDOWN.render(cards.link(f"x{text}x", f"https://news.invalid/{text}"))
    assert tags(shown) == tags("<p><a>") and turbohtml.parse(shown).select_one("a").text == seen(f"x{text}x")
    assert html.unescape(cards.escape(text)) == seen(text)


def strings(node):
    """Each with the tag of the node that holds it."""
    for value in node.values() if isinstance(node, dict) else node:
        if isinstance(value, dict | list):
            yield from strings(value)
        elif isinstance(value, str):
            yield node.get("tag"), value


@given(TEXTS)
def test_no_text_in_a_card_or_a_post_mentions_or_links(text):
    (message,) = Feishu(Config(), ["oc_1"])._messages(edition(trapped(1, f"{text}x{text}"), review=[]))
    post = feishu_webhook._rows([Block(text, text, Link(text, ""), (Link(text, "https://news.invalid/a"),))], "")
    for tag, content in strings([message.card, post]):
        assert "<" not in content
        links = turbohtml.parse(MARKDOWN.render(content)).select("a[href]") if tag == "markdown" else []
        assert {link.attrs["href"] for link in links} <= {"https://news.invalid/a"}
        assert tag == "markdown" or "](" not in content


@given(TEXTS)
def test_a_subject_reads_back_and_adds_no_header(text):
    def read(subject):
        post = Mailing(None, Address(addr_spec="a@site.invalid"), [Address(addr_spec="b@site.invalid")])
        raw = compose(post, "key", {"subject": subject, "form": "internal", "text": "body"})
        assert raw.isascii() and max(map(len, raw.splitlines())) <= 998
        return email.message_from_bytes(raw, policy=email.policy.default)

    letter = read(text)
    assert letter.keys() == read("plain").keys() and letter.get_content().strip() == "body"
    # Folding a long line may move spaces, and we break up what looks like an encoded word.
    shown = "".join(letter["Subject"].split())
    assert shown == seen(text).replace(" ", "") or (len(seen(text)) > 300 and shown.endswith("…"))
