"""Opt-in runs against real servers. docs/development.md names the variables that turn them on."""

import json
import os
import secrets
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest

from tests.support.samples import entry, rss


def given(*names):
    if not os.environ.get(names[0]):
        pytest.skip(f"set {names[0]} to run against a real server")
    return [os.environ.get(name, "") for name in names]


class Account:
    """Just enough of the API to subscribe, which Signaldesk itself does not do."""

    def __init__(self, url, username, password):
        self.url, self.headers = url, {}
        auth = self.call("accounts/ClientLogin", Email=username, Passwd=password).partition("Auth=")[2].strip()
        self.headers = {"Authorization": f"GoogleLogin auth={auth}"}
        self.token = self.call("reader/api/0/token").strip()

    def call(self, path, **form):
        request = Request(f"{self.url}/{path}", urlencode(form).encode() or None, self.headers)
        with urlopen(request, timeout=60) as response:
            return response.read().decode()

    def edit(self, action, stream, **form):
        self.call("reader/api/0/subscription/edit", T=self.token, ac=action, s=stream, **form)

    def streams(self, prefix):
        feeds = json.loads(self.call("reader/api/0/subscription/list?output=json"))["subscriptions"]
        return [feed["id"] for feed in feeds if feed["url"].startswith(prefix)]

    def unread(self, streams):
        query = "reader/api/0/stream/items/ids?output=json&n=1000&xt=user/-/state/com.google/read&s="
        everywhere, *own = (
            {ref["id"] for ref in json.loads(self.call(query + stream))["itemRefs"]}
            for stream in ("user/-/state/com.google/reading-list", *streams)
        )
        return len(everywhere & set().union(*own))


@pytest.mark.parametrize("server", ["FRESHRSS", "MINIFLUX"])
def test_a_real_reader(desk, site, server):
    """It adds two feeds of its own in a new folder, touches no other item, and removes the feeds again."""
    url, username, password = given(*(f"TEST_{server}_{name}" for name in ("URL", "USERNAME", "PASSWORD")))
    desk.configure(FRESHRSS_API_BASE_URL=url, FRESHRSS_USERNAME=username, FRESHRSS_API_PASSWORD=password)
    account, folder = Account(url, username, password), f"测试-{secrets.token_hex(3)}"
    busy = [entry(f"busy{n:03d}", pubDate=f"2026-03-01T{n // 60:02d}:{n % 60:02d}:00Z") for n in range(300)]
    quiet = entry("Vec<T> & 朋友", link="https://site.invalid/quiet", guid="q", pubDate="2026-02-01T00:00:00Z")
    try:
        for path, feed in (("/busy", rss(*busy)), ("/quiet", rss(quiet))):
            address = site.serve(path, feed, "application/rss+xml")
            account.edit("subscribe", f"feed/{address}", a=f"user/-/label/{folder}")
        streams = account.streams(site.url)
        assert desk.json("doctor")["ok"]
        assert desk.run(folder=folder, limit=3).titles == ["Vec<T> & 朋友", "busy298", "busy299"]
        assert len(desk.run(folder=folder, since="2026-03-01T04:55:30Z").titles) == 4
        assert account.unread(streams) == 301
        first = desk.consume(folder=folder, limit=280)
        assert (first.status.status, first.status.stats.left_behind, account.unread(streams)) == ("success", 21, 21)
        second = desk.consume(folder=folder)
        assert len({*first.titles, *second.titles}) == len(first.titles + second.titles) == 301
        assert len(desk.consume(folder=folder, include_read=True, limit=5).titles) == 5
        assert (desk.consume(folder=folder).titles, account.unread(streams)) == ([], 0)
    finally:
        for stream in account.streams(site.url):
            account.edit("unsubscribe", stream)


def test_a_real_model(desk, site):
    """It checks the protocol, not the quality of the summaries."""
    url, name, key = given("TEST_LLM_URL", "TEST_LLM_MODEL", "TEST_LLM_KEY")
    desk.configure(LLM_API_URL=url, LLM_MODEL=name or "any", LLM_API_KEY=key, SIGNALDESK_LANGUAGE="en")
    texts = {
        "Retries": "A retry is safe only when the step can tell that it has already run. Give every write a key.",
        "Backups": "A backup that was never restored is only a hope. Restore ten random files each night.",
    }
    entries = [entry(title, link=None, description=text) for title, text in texts.items()]
    desk.subscribe(site.serve("/feed", rss(*entries)))
    assert desk.json("doctor")["ok"]
    result = desk.run(timeout_seconds=300)
    assert result.status.status == "success", result.status.error_summary
    assert [(bool(candidate.summary), candidate.error) for candidate in result.payload.candidates] == [(True, None)] * 2
    assert result.report.usage.completion_tokens > 0
    assert desk.run().report.usage.calls == 0
