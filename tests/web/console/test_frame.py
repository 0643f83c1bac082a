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
