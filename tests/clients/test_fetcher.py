import asyncio
import gzip
import socket

import pytest
from aiohttp import web

from signaldesk.clients.addresses import AllowList
from signaldesk.clients.fetcher import Fetcher, FetchError
from tests.fakes.site import redirect


def get_all(urls, allow="", timeout=10, **options):
    async def main():
        async with Fetcher(AllowList(allow), timeout) as fetcher:
            return await asyncio.gather(*(fetcher.get(url, **options) for url in urls), return_exceptions=True)

    return asyncio.run(main())


def get(url, **options):
    if isinstance(result := get_all([url], **options)[0], Exception):
        raise result
    return result


@pytest.fixture
def names(monkeypatch):
    """Names that resolve to loopback. No other name resolves, and no query leaves the machine."""
    known, real = {"127.0.0.1"}, socket.getaddrinfo

    def resolve(host, *arguments, **options):
        if host not in known:
            raise socket.gaierror
        return real("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return known


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_private_address_gets_no_request(site, host):
    site.serve("/", "secret")
    with pytest.raises(FetchError, match="private"):
        get(f"http://{host}:{site.port}/")
    assert site.requests == []


def test_a_name_is_judged_by_what_it_resolves_to(site, names):
    names.add("innocent.invalid")
    site.serve("/", "page")
    url = f"http://innocent.invalid:{site.port}/"
    with pytest.raises(FetchError, match="private"):
        get(url)
    assert get(url, allow="innocent.invalid").body == b"page"


@pytest.mark.parametrize("options", [{"allow": "localhost"}, {"trusted": True}])
def test_each_redirect_is_checked(site, other_site, options):
    site.serve("/", redirect(other_site.serve("/", "secret")))
    with pytest.raises(FetchError, match="private"):
        get(f"http://localhost:{site.port}/", **options)
    assert (site.hits("/"), other_site.requests) == (1, [])


def test_trust_follows_a_redirect_within_the_server(site):
    site.serve("/new", "moved")
    assert get(site.serve("/old", redirect("/new")), trusted=True).body == b"moved"


def test_only_the_web_is_fetched(site, tmp_path):
    (tmp_path / "file").write_text("secret", encoding="utf-8")
    for url in (uri := (tmp_path / "file").as_uri(), site.serve("/", redirect(uri)), "http://", "http://[bad"):
        with pytest.raises(FetchError, match="only http"):
            get(url, trusted=True)
    with pytest.raises(FetchError, match="redirects"):
        get(site.serve("/loop", redirect("/loop")), trusted=True)


def test_size_counts_after_decompression(site):
    def zipped(size):
        return lambda request: web.Response(body=gzip.compress(b"a" * size, 1), headers={"Content-Encoding": "gzip"})

    assert len(get(site.serve("/fits", zipped(15 * 2**20)), trusted=True).body) == 15 * 2**20
    with pytest.raises(FetchError, match="15 MiB"):
        get(site.serve("/bomb", zipped(15 * 2**20 + 1)), trusted=True)


def test_a_trickle_does_not_outlast_the_deadline(site):
    async def trickle(request):
        response = web.StreamResponse()
        await response.prepare(request)
        for _ in range(500):
            await response.write(b" ")
            await asyncio.sleep(0.02)
        return response

    with pytest.raises(FetchError, match="no complete answer"):
        get(site.serve("/", trickle), trusted=True, timeout=0.2)


def test_a_host_gets_a_few_requests_at_once(site):
    site.delay = 0.05
    results = get_all([site.serve("/", "page")] * 30, trusted=True)
    assert [result.body for result in results] == [b"page"] * 30
    assert 1 < site.peak <= 6


def test_a_host_that_answers_routine_requests_well_gets_more_at_once(site):
    site.delay = 0.05
    results = get_all([site.serve("/", "feed")] * 400, trusted=True, routine=True)
    assert [result.body for result in results] == [b"feed"] * 400
    assert 6 < site.peak <= 100


@pytest.mark.parametrize("status", [429, 503])
def test_a_host_that_refuses_a_crowd_gets_fewer_and_nothing_is_lost(site, status):
    async def eight_at_most(request):
        if site.in_flight > 8:
            return status
        await asyncio.sleep(0.02)
        return "feed"

    results = get_all([site.serve("/", eight_at_most)] * 120, trusted=True, routine=True)
    assert [result.body for result in results] == [b"feed"] * 120
    assert 0 < site.statuses.count(status) < 20


def test_an_address_that_always_fails_is_not_tried_for_ever(site):
    site.delay = 0.02
    good, bad = site.serve("/", "feed"), site.serve("/bad", 503)
    results = get_all([*[good] * 100, bad, *[good] * 20], trusted=True, routine=True)
    assert [result.status for result in results] == [*[200] * 100, 503, *[200] * 20]
    assert site.hits("/bad") <= 6


def test_a_silent_host_is_given_up(site):
    site.delay = 10
    results = get_all([site.serve("/", "page")] * 60, trusted=True, timeout=0.1)
    assert all(isinstance(result, FetchError) for result in results)
    assert len(site.requests) <= 12


def test_a_proxy_serves_the_web_but_opens_no_private_door(site, other_site, names, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    site.serve("/page", "by proxy")
    assert get("http://news.invalid/page").body == b"by proxy"
    assert get(other_site.serve("/page", "direct"), trusted=True).body == b"direct"
    names.add("inner.invalid")
    with pytest.raises(FetchError, match="private"):
        get("http://inner.invalid/page")
    assert [request.host for request in site.requests] == ["news.invalid"]
