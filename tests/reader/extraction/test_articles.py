import asyncio

import pytest

from signaldesk.clients.addresses import AllowList
from signaldesk.clients.fetcher import Fetcher
from signaldesk.reader.extraction.articles import extract
from signaldesk.reader.models import Item
from tests.support.samples import TEASER, article_html, page

BLOCK_PAGES = [
    "<title>Attention Required!</title><p>Sorry, you have been blocked from 重试写成幂等操作. Ray ID: 8c</p>",
    "<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>",
    "<h1>site.invalid</h1><p>Verifying you are human. This may take a few seconds while the connection is read.</p>",
    "<meta charset=utf-8><h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p><a>去验证</a>",
    "<meta charset=utf-8><title>安全验证</title><p>系统监测到异常流量，为保证正常访问，请拖动下方滑块完成拼图。</p>",
]


@pytest.fixture
def read(desk, site):
    def read(html, served=404, title="把重试写成幂等操作", allow="127.0.0.1", content_type="text/html"):
        item = Item(item_id="1", title=title, url=site.serve("/a", served, content_type), content_html=html)

        async def main():
            async with Fetcher(AllowList(allow), 10) as fetcher:
                return await extract(item, fetcher, desk.app.db)

        return asyncio.run(main())

    return read


def flags(article):
    return {name.removeprefix("is_") for name, value in article.quality_flags if value}


def test_full_text_is_used_as_it_is(read, site):
    article = read(f"<h2>标题</h2>{article_html('a')}<script>evil()</script>")
    assert (flags(article), site.requests) == (set(), [])
    assert article.text.startswith("标题\n\n任务") and article.markdown.startswith("## 标题")
    assert "evil" not in article.text + article.markdown


@pytest.mark.parametrize(
    "teaser", [TEASER, "", "<p>A short description of it.</p>", article_html("a") + "<a>Continue reading →</a>"]
)
def test_a_teaser_gives_way_to_the_page(read, teaser):
    article = read(teaser, page("全文", article_html("first") + article_html("last")))
    assert (flags(article), article.origin) == (set(), "page")
    assert "(last, 5)" in article.text and "Footer" not in article.text


@pytest.mark.usefixtures("each_database")
def test_a_page_is_fetched_once(read, site):
    assert read(TEASER, page("5 views")) == read(TEASER, page("6 views"))
    assert site.hits("/a") == 1


def test_gbk_and_wechat_pages(read):
    hidden = f'<meta charset="gbk"><div id="js_content" style="visibility: hidden">{article_html("镕")}</div><p>点赞'
    text = read(TEASER, hidden.encode("gbk")).text
    assert "(镕, 5)" in text and "点赞" not in text


@pytest.mark.parametrize(
    ("options", "expected", "cause"),
    [
        ({"served": 500}, {"truncated"}, "HTTP 500"),
        ({"served": 403}, {"truncated", "blocked"}, "HTTP 403"),
        ({"served": page("a"), "allow": ""}, {"truncated"}, "private"),
        ({"served": "%PDF", "content_type": "application/pdf"}, {"truncated"}, "not text"),
        (
            {"served": page("Oops", "<p>" + "Our hamsters went home early and nobody can serve visitors. " * 4)},
            {"truncated", "blocked"},
            "another page",
        ),
        *(({"served": block}, {"truncated", "blocked"}, "block page") for block in BLOCK_PAGES),
    ],
)
def test_when_the_page_fails_the_teaser_stays_flagged(read, options, expected, cause):
    article = read(TEASER, **options)
    assert (flags(article), article.text) == (expected, TEASER[3:-4])
    assert cause in article.fetch_error


def test_a_block_page_that_came_in_the_feed_is_no_article(read):
    article = read(BLOCK_PAGES[3], BLOCK_PAGES[3])
    assert (article.text, flags(article)) == ("", {"low_content", "truncated", "blocked"})


def test_an_article_about_block_pages_is_an_article(read):
    body = "<p>Sites now ask you to verify you are human all day, and captcha fatigue shows in the bounce rate.</p>"
    assert flags(read(body * 3, title="Captcha fatigue")) == set()


@pytest.mark.parametrize(
    "notice",
    ["Subscribe to continue reading.", "This post is for paid subscribers", "本文为付费内容，订阅后可阅读全文"],
)
def test_paywalls(read, notice):
    assert flags(read(TEASER, page("a", f"{article_html('a')}<p>{notice}</p>"))) == {"paywalled", "truncated"}


def test_a_paywall_in_a_box_that_is_cut_from_the_article(read):
    article = read(TEASER, page("a", f"{article_html('a')}<div class=subscribe>Subscribe to continue reading.</div>"))
    assert flags(article) == {"paywalled", "truncated"} and "Subscribe" not in article.text


@pytest.mark.parametrize("html", ["", "<p>评论</p>", "<a href='/c'>Comments</a>", "<img src='a.png'>"])
def test_next_to_nothing_is_low_content(read, html):
    assert flags(read(html)) == {"low_content"}


def test_a_login_wall_that_shares_a_word_with_the_entry(read):
    wall = page(
        "登录", "<p>手机号登录，未注册的手机号验证后将自动创建账号，继续操作即表示你同意用户协议和隐私政策。</p>"
    )
    assert flags(read(TEASER, wall)) == {"truncated", "blocked"}


def test_a_short_post_that_quotes_an_error_keeps_its_text(read):
    post = "博客搬家之后，所有的旧链接全部提示页面不存在，查了一下午，最后发现是配置里少了一条重写规则。"
    assert read(post, title="周末折腾记").text == post


@pytest.mark.parametrize(
    "ending",
    [
        "打开浏览器，登录后即可查看监控面板。",
        "用户愿意为付费内容掏钱。",
        "Thanks to our paid subscribers.",
        "订阅" + "可以" * 60,
    ],
)
def test_talk_of_logins_and_payment_is_no_paywall(read, ending):
    assert flags(read(f"{article_html('a')}<p>{ending}</p>")) == set()


def test_an_excerpt_cut_mid_word_and_a_charset_that_nobody_knows(read):
    cut = "<p>" + "没有幂等的消息系统很难运维，" * 15 + "没有幂等的消息系</p>"
    assert read(cut, page("a"), content_type="text/html; charset=utf8mb4").origin == "page"
