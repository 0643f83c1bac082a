from signaldesk.reader.sources import subscriptions
from tests.support.samples import entry, rss

ADD, IMPORT = "/ui/sources/add", "/ui/sources/import"


def addresses(desk):
    return [source.url for source in subscriptions.list_all(desk.app.db).sources]


def rows(page):
    return {row.split()[0]: row for row in page.texts("tbody tr")}


def test_subscribing_removing_and_undoing_in_a_browser(desk, site, browser):
    url = site.serve("/feed", rss("甲", "乙", title="工程手记"))
    tab = browser.open("/ui/sources")
    tab.fill("[name=url]", url), tab.keyboard.press("Enter")
    tab.wait_for_selector("text=已订阅“工程手记”，2 篇文章待取")
    tab.click("button:text('退订')")
    tab.wait_for_selector("text=还没有来源")
    assert addresses(desk) == []
    tab.keyboard.press("z")
    tab.wait_for_selector("td >> text=工程手记")
    assert addresses(desk) == [url]


def test_health_and_keep_rate_come_from_what_is_stored(each_database, desk, site, freshrss, model, web):
    desk.subscribe(site.serve("/feed", rss("a", "b", "c", entry("", description="短"), title="Good")))
    desk.subscribe(site.serve("/gone", 404))
    freshrss.fill(2, "s")
    desk.run(), desk.consume(limit=5)
    freshrss.requests.clear(), site.requests.clear()
    page = web.get("/ui/sources")
    failing, *others = page.texts("tbody tr")
    assert "连续失败 2 次" in failing and "HTTP 404" in failing
    assert "1 4 75%" in rows(page)["Good"]  # an article that two runs decided counts once
    assert [row for row in others if "由服务器抓取 2 100%" in row] == web.get("/ui/sources?show=server").texts(
        "tbody tr"
    )
    assert len(others) == 2 and "最近一次读取成功" in page.text
    assert next(iter(rows(web.get("/ui/sources?order=keep")))) == "Good"
    assert list(rows(web.get("/ui/sources?q=ＧＯＯＤ"))) == ["Good"]
    assert not freshrss.requests and not site.requests
    desk.configure(FRESHRSS_API_PASSWORD="wrong")
    desk.run(), desk.run()
    assert "已连续 2 次读取失败" in web.get("/ui/sources").error


def test_a_key_in_an_address_is_never_read_back(desk, site, web):
    secret = "0b9f3c1e-5a7d-4e2b-9c8f-1d2e3f4a5b6c"
    public, private = site.serve("/feed", rss("a")), site.serve(f"/{secret}", rss("b", title=""))
    web.get("/ui/sources").submit(ADD, url=public)
    added = web.get("/ui/sources").submit(ADD, url=private)
    run = web.get(f"/ui/runs/{desk.run().status.run_id}")
    exported = web.http.get("/ui/sources/export").text
    assert public in exported and "1 个订阅的地址里像是带有密钥" in added.text
    assert all(secret[:8] not in text for text in (added.html, run.html, exported, desk.home.log.read_text("utf-8")))


def test_bad_addresses_and_files_return_the_form(desk, site, web):
    desk.write(local := desk.home.root / "local.xml", rss("a"))
    page = web.get("/ui/sources")
    refused = page.submit(ADD, url=site.serve("/page", "<p>Hello"), folder="技术", status=422)
    assert "没有找到订阅源" in refused.error and refused.fields(ADD)["folder"] == "技术"
    assert "http:// 或 https://" in page.submit(ADD, url=local.as_uri(), status=422).error
    assert "请先选择" in page.submit(IMPORT, status=422).error
    assert "里没有订阅源" in page.submit(IMPORT, files={"file": ("空.opml", b"\x00\xff")}, status=422).error
    assert addresses(desk) == []


def test_an_uploaded_list_keeps_its_folders_and_names_no_file_of_the_server(desk, site, web):
    desk.write(local := desk.home.root / "local.xml", rss("a"))
    feeds = "".join(f'<outline text="阮一峰的网络日志" xmlUrl="{url}"/>' for url in (site.url + "/a", local.as_uri()))
    listed = f'<opml><body><outline text="技术博客">{feeds}</outline></body></opml>'.encode("gbk")
    page = web.get("/ui/sources").submit(IMPORT, files={"file": ("订阅.opml", listed)})
    assert "新增 1 个" in page.flash and "1 个不是 http(s)" in page.flash
    assert "技术博客" in rows(page)["阮一峰的网络日志"] and addresses(desk) == [site.url + "/a"]
