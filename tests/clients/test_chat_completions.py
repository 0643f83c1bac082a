import json

import pytest

from signaldesk.clients.chat_completions import Fault, interpret


def error(code, message=""):
    return {"error": {"code": code, "message": message}}


def ending(reason):
    return {"choices": [{"message": {"content": ""}, "finish_reason": reason}]}


@pytest.mark.parametrize(
    ("status", "body", "fault"),
    [
        (400, error("invalid_request_error", "Content Exists Risk"), Fault.REFUSED),
        (400, error("1301"), Fault.REFUSED),
        (500, error(None, "input new_sensitive (1026)"), Fault.REFUSED),
        (200, ending("sensitive"), Fault.REFUSED),
        (402, error(None), Fault.NO_BALANCE),
        (429, error("1113"), Fault.NO_BALANCE),
        (429, error("insufficient_quota"), Fault.NO_BALANCE),
        (200, {"base_resp": {"status_code": 1008}}, Fault.NO_BALANCE),
        (429, error("1302"), Fault.BUSY),
        (200, {"base_resp": {"status_code": 1002}}, Fault.BUSY),
        (401, error("1002"), Fault.BAD_KEY),
        (200, {"base_resp": {"status_code": 1004}}, Fault.BAD_KEY),
        (400, error("1211"), Fault.NOT_FOUND),
        (400, {"error": {"code": 400, "type": "exceed_context_size_error"}}, Fault.TOO_LONG),
        (200, ending("length"), Fault.CUT_OFF),
        (200, ending("insufficient_system_resource"), Fault.SERVER_ERROR),
        (200, "\n\n\n", Fault.SERVER_ERROR),
        (502, "<html>Bad Gateway</html>", Fault.SERVER_ERROR),
        (200, ending("stop") | {"base_resp": {"status_code": 0}}, None),
    ],
)
def test_what_a_providers_answer_means(status, body, fault):
    assert interpret(status, body if isinstance(body, str) else json.dumps(body)).fault == fault


@pytest.mark.parametrize("status", [200, 401])
def test_a_key_is_taken_out_of_errors_and_replies_are_left_alone(status):
    key = "password"
    assert interpret(status, json.dumps(error("1004", f"bad key {key}")), secrets=[key]).detail.endswith("bad key ***")
    reply = {"choices": [{"message": {"content": "Change your password."}}]}
    assert interpret(200, json.dumps(reply), secrets=[key]).content == "Change your password."
