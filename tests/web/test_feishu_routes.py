from tests.fakes.feishu import APP_ID, SECRET, FakeFeishu
from tests.support.desk import eventually
from tests.support.served import Served

STATUS = "/feishu/long-connection/status"


def test_from_no_config_to_the_first_reply(desk):
    with FakeFeishu() as feishu:
        served = Served(desk)
        assert served.get(STATUS)["state"] == "unconfigured" and not served.get("/feishu/config")["configured"]
        assert not served.call("POST", "/feishu/test-connection")["ok"]

        login = {"app_id": APP_ID, "app_secret": "wrong", "base_url": feishu.url}
        served.call("POST", "/feishu/config", login)
        failing = eventually(lambda: (status := served.get(STATUS))["state"] == "retrying" and status)
        assert failing["error_code"] == "auth_failed" and failing["attempt"] and failing["next_retry_at"]
        assert served.call("POST", "/feishu/test-connection")["error_code"] == "auth_failed"

        saved = served.call("POST", "/feishu/config", login | {"app_secret": SECRET})
        tested = served.call("POST", "/feishu/test-connection")
        assert tested["ok"] and tested["bot_name"] == "Signaldesk" and saved["source"] == "saved"
        said = feishu.say("你好")
        eventually(lambda: feishu.replies(said))
        calls, status = feishu.calls.total(), served.get("/feishu/config")["long_connection"]
        assert status["last_pong_at"] and status["last_event_at"] and feishu.calls.total() == calls
        assert "can sign in" in desk.cli("doctor").stdout and feishu.sockets.opened == 1

        assert served.get("/feishu/people")["items"][0]["id"] == "feishu:ou_lin"
        assert served.call("POST", "/feishu/people/ou_lin", {"member": "林", "approver": True})["is_approver"]
        served.call("POST", "/feishu/long-connection/restart")
        eventually(lambda: feishu.sockets.opened == 2 and len(feishu.sockets.lines) == 1)

    eventually(lambda: served.get(STATUS)["error_code"] == "network_error")
    stored = b"".join(path.read_bytes() for path in (*desk.home.root.glob("*.db*"), desk.home.log))
    assert APP_ID.encode() in stored and SECRET.encode() not in stored and b"ticket" not in stored
    assert SECRET not in str(saved)
    assert served.call("DELETE", "/feishu/config")["long_connection"]["state"] == "unconfigured"
