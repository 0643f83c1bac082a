import asyncio
import socket

import pytest

from signaldesk.setup.doctor import diagnose
from tests.support.samples import rss, rule


def checks(desk):
    return {check.name: (check.status, check.detail) for check in asyncio.run(diagnose(desk.app)).checks}


@pytest.mark.usefixtures("each_database")
def test_each_service_is_tried_and_each_fault_has_its_remedy(desk, freshrss, model, site):
    desk.subscribe(site.serve("/feed", rss("a")))
    found = checks(desk)
    assert {found[name][0] for name in ("database", "configs", "freshrss", "feeds", "model")} == {"ok"}
    desk.configure(LLM_API_KEY="wrong", FRESHRSS_API_PASSWORD="wrong", LLM_MODLE="x")
    desk.write(desk.home.rules, [rule("r", "kep")])
    site.serve("/feed", 404)
    found = checks(desk)
    assert "Did you mean 'LLM_MODEL'" in found["settings"][1]
    for name, remedy in {
        "configs": "'keep'",
        "freshrss": "API password",
        "feeds": "HTTP 404",
        "model": "LLM_API_KEY",
    }.items():
        assert found[name][0] == "failed" and remedy in found[name][1]


def test_fake_ip_dns_is_recognised(desk, monkeypatch):
    # The base address alone configures no model, so it is looked up and never connected to.
    desk.configure(OPENAI_BASE_URL="https://model.invalid/v1")
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *_, **__: [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("198.18.0.5", 0))]
    )
    status, detail = checks(desk)["dns"]
    assert status == "failed" and "198.18.0.0/15" in detail
    desk.configure(SIGNALDESK_ALLOW_HOSTS="198.18.0.0/15")
    assert checks(desk)["dns"][0] == "ok"
