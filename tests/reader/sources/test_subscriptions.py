import asyncio

import pytest

from signaldesk.core.errors import InputError
from signaldesk.reader.sources import subscriptions
from tests.support.samples import rss


def add(desk, url, **options):
    return asyncio.run(subscriptions.add(desk.app.db, desk.app.settings(), url, **options))


def listed(desk):
    return [(feed.folder, feed.title, feed.url) for feed in subscriptions.list_all(desk.app.db).sources]


def link(href):
    return f'<link rel="alternate" type="application/rss+xml" href="{href}">'


@pytest.mark.parametrize(
    ("home_page", "path"),
    [
        (link("/comments.xml") + link("posts.xml"), "/posts.xml"),
        ('<a href="/blog/rss">RSS</a>', "/blog/rss"),
        ("<p>Hi", "/atom.xml"),
    ],
)
def test_a_sites_feed_is_discovered(desk, site, home_page, path):
    site.serve("/comments.xml", rss("comment"))
    url = site.serve(path, rss("a", "b"))
    added = add(desk, site.serve("/", home_page))
    assert (added.url, added.title, added.waiting) == (url, "A feed", 2)


def test_a_page_cannot_send_discovery_to_another_private_server(desk, site, other_site):
    with pytest.raises(InputError, match="private"):
        add(desk, site.serve("/", link(other_site.serve("/feed", rss("a")))))
    assert (other_site.requests, listed(desk)) == ([], [])


@pytest.mark.usefixtures("each_database")
def test_subscribing_again_delivers_nothing_twice(desk, site):
    url = site.serve("/feed", rss("a"))
    add(desk, url, title="Mine", folder="技术")
    desk.consume()
    subscriptions.remove(desk.app.db, "mine")
    assert listed(desk) == []
    assert add(desk, url).waiting == 0
    assert listed(desk) == [("技术", "Mine", url)]


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_opml_in_and_out(desk, tmp_path, encoding):
    path = tmp_path / "feeds.opml"
    path.write_bytes(
        """<opml version="1.0"><body><outline text="技术博客"><outline text="研发 & &lt;测试&gt;" xmlUrl="https://a.invalid/?x=1&y=2"/>
        </outline><outline title="B" xmlurl="feed://b.invalid/"/><outline text="B" xmlUrl="http://b.invalid/"/></body></opml>""".encode(
            encoding
        )
    )
    expected = [("", "B", "http://b.invalid/"), ("技术博客", "研发 & <测试>", "https://a.invalid/?x=1&y=2")]
    assert subscriptions.import_opml(desk.app.db, path).added == 2
    assert listed(desk) == expected
    path.write_bytes(subscriptions.export_opml(desk.app.db))
    assert subscriptions.import_opml(desk.app.db, path).already_subscribed == 2
    assert listed(desk) == expected
