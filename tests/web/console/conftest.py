import os
import shutil

import pytest

from tests.support.console import Browser, Web


@pytest.fixture
def web(desk):
    """Signed in."""
    with Web(desk) as web:
        yield web


@pytest.fixture
def browser(web):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    browser = Browser(program, web)
    yield browser
    browser.close()
    assert not browser.faults
