import importlib
import pkgutil
import re
from concurrent.futures import ThreadPoolExecutor

from signaldesk.web.console import pages
from signaldesk.web.console.sessions import Sessions

START = "/ui/today/start"


def test_signing_in_and_out_in_a_browser(web, browser):
    tab = browser.open("/", signed_in=False)
    tab.fill("[name=token]", "wrong"), tab.keyboard.press("Enter")
    assert "令牌不对" in tab.inner_text("[role=alert]")
    tab.click("text=English")
    tab.get_by_label("Token").fill(web.token), tab.keyboard.press("Enter")
    tab.click("text=Preferences"), tab.click("text=Dark")
    tab.wait_for_selector("html[data-theme=dark]")
    assert web.token not in str(tab.context.cookies()) and tab.evaluate("document.cookie") == ""
    tab.click("text=Preferences"), tab.click("text=Sign out")
    tab.wait_for_url("**/ui/sign-in")
    browser.shoot("/ui/sign-in", "sign-in", signed_in=False)


def test_the_harness_notices_a_violation_of_the_policy(browser):
    tab = browser.open("/ui")
    with tab.context.expect_console_message():
        tab.evaluate("document.body.insertAdjacentHTML('beforeend', '<p style=\"color: red\">x</p>')")
    assert "Content Security Policy" in browser.faults.pop()


def test_every_page_and_action_needs_the_sign_in(web):
    modules = (importlib.import_module(one.name) for one in pkgutil.walk_packages(pages.__path__, f"{pages.__name__}."))
    routes = [route for module in modules if hasattr(module, "routes") for route in module.routes.routes]
    calls = {(method, re.sub(r"\{[^}]*\}", "1", route.path)) for route in routes for method in route.methods}
    actions = [path for method, path in calls if method == "POST"]
    assert len(actions) > 10 and {web.http.post(path).status_code for path in actions} == {403}
    web.http.cookies.clear()
    for method, path in calls:
        if path not in ("/ui/sign-in", "/ui/preferences"):
            answer = web.http.request(method, path, follow_redirects=False)
            assert answer.headers["location"].startswith("/ui/sign-in"), path


def test_the_cookie_opens_only_the_console_and_the_token_both(web):
    cookie = {"Cookie": "; ".join(f"{one.name}={one.value}" for one in web.http.cookies.jar)}
    bearer = {"Authorization": f"Bearer {web.token}"}
    web.http.cookies.clear()
    for path in ("/office/signals", "/mcp", "/openapi.json", "/uix"):
        assert web.http.get(path, headers=cookie).status_code == 401
    assert web.get(START, headers=cookie).path == web.get(START, headers=bearer).path == START
    assert not [path for path in web.http.get("/openapi.json", headers=bearer).json()["paths"] if "/ui" in path]


def test_every_answer_has_the_headers(web):
    for page in (web.get("/ui"), web.get("/ui/nowhere", 404), web.get("/ui/today/pick", 405)):
        headers = page.response.headers
        assert re.match("default-src 'none'.*frame-ancestors 'none'", headers["content-security-policy"])
        assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "no-referrer")
        assert headers["x-content-type-options"] == "nosniff" and page.select("h1, h2")


def test_a_session_ends_with_signing_out_with_time_and_with_the_token(desk, monkeypatch):
    keeper = Sessions(desk.app, "one")
    first, second = keeper.begin(), keeper.begin()
    keeper.end(first)
    restarted = Sessions(desk.app, "one")
    assert restarted.named_by(second) and not restarted.named_by(first) and not restarted.named_by(f"9{second}")
    assert not Sessions(desk.app, "two").named_by(second)
    monkeypatch.setattr("signaldesk.web.console.sessions.SECONDS", -1)
    assert not keeper.named_by(keeper.begin())


def test_the_cookie_and_where_signing_in_leads(web):
    def sign_in(next, **headers):
        web.http.cookies.clear()
        fields = web.get("/ui/sign-in").fields("/ui/sign-in") | {"token": f" {web.token}\n", "next": next}
        return web.http.post("/ui/sign-in", data=fields, headers=headers, follow_redirects=False).headers

    for outside in ("https://other.invalid/ui", "//other.invalid", "/ui/..//other.invalid", "/ui\\x", "/metrics"):
        assert sign_in(outside)["location"] == "/ui"
    plain = sign_in("/ui?queue=review")
    assert plain["location"] == "/ui?queue=review" and "Secure" not in plain["set-cookie"]
    assert re.search("HttpOnly.*SameSite=lax; Secure", sign_in("", **{"X-Forwarded-Proto": "https"})["set-cookie"])
    assert web.get("/ui/today/days?page=2").fields("/ui/sign-in")["next"] == "/ui/today/days?page=2"


def test_guessing_is_refused_and_the_operator_still_gets_in(desk, web, monkeypatch):
    monkeypatch.setattr("signaldesk.web.console.sessions._minute", lambda: 1)
    web.http.cookies.clear()
    page = web.get("/ui/sign-in")
    for status in [422] * 10 + [429]:
        page.submit("/ui/sign-in", token="guess", status=status)
    web.sign_in()

    keeper = Sessions(desk.app, "short")
    assert {keeper.accepts("guess", "a") for _ in range(10)} == {False} and keeper.accepts("short", "a") is None
    assert keeper.accepts("short", "a", known=True) and keeper.accepts("short", "b")
    monkeypatch.setattr("signaldesk.web.console.sessions._minute", lambda: 2)
    assert keeper.accepts("short", "a")


def test_a_form_of_another_page_or_session_changes_nothing(desk, web):
    action, page = f"{START}/interests", web.get(START)
    fields = page.fields(action) | {"interests": "x"}
    assert web.http.post(action, data=fields, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    guest = page.submit("/ui/sign-out")
    guest.submit("/ui/sign-in", token=web.token, _csrf=fields["_csrf"], status=403)
    web.sign_in()
    assert "表单已失效" in page.submit(action, interests="x", status=403).text and not desk.home.context.exists()


def test_a_form_sent_twice_at_once_runs_once(web, monkeypatch):
    calls, page = [], web.get(START)
    monkeypatch.setattr("signaldesk.setup.first_steps.set_interests", lambda home, typed, seen: calls.append(typed))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda typed: page.submit(f"{START}/interests", interests=typed), "aaab"))
    web.get(START).submit(f"{START}/interests", interests="a")
    assert sorted(calls) == ["a", "a", "b"]


def test_errors_are_pages_that_give_no_secret_away(desk, web, monkeypatch):
    page = web.get(START)
    assert "15 MiB" in page.submit("/ui/sources/import", files={"file": ("a", bytes(16 * 2**20))}, status=413).text
    monkeypatch.setattr("signaldesk.setup.first_steps.steps", lambda app: {}["sk-secret"])
    assert "sk-secret" not in web.get(START, 500).html
    desk.configure(SIGNALDESK_TIMEZONE="Mars")
    assert "SIGNALDESK_TIMEZONE" in web.get("/ui", 422).error
