import asyncio

import pytest

from signaldesk.core.errors import InputError
from signaldesk.core.settings import Settings
from signaldesk.notes.choice import Override, models_for_notes
from tests.fakes.model import FakeModel, error

MAIN = {"LLM_API_URL": "https://main.invalid", "LLM_MODEL": "main", "LLM_API_KEY": "main-key"}
OWN = {f"ARTICLE_SUMMARY_{name}": value.replace("main", "own") for name, value in MAIN.items()}
CALL = {name.lower(): value.replace("main", "call") for name, value in MAIN.items()}
OTHER_KEY = "sk-other-9876543210"


def only(settings, *endings):
    return {name: value for name, value in settings.items() if name.upper().endswith(endings)}


@pytest.mark.parametrize(
    ("own", "call", "first"),
    [
        (OWN, CALL, "call call call-key"),
        (OWN, {}, "own own own-key"),
        (OWN, only(CALL, "MODEL"), "own call own-key"),
        (OWN, only(CALL, "KEY"), "own own call-key"),
        (OWN, only(CALL, "URL"), "call own "),
        ({}, only(CALL, "URL"), "call main "),
        ({}, {"llm_api_url": "https://main.invalid"}, "main main "),
        (only(OWN, "MODEL"), {}, "main own main-key"),
        (only(OWN, "URL", "MODEL"), {}, "own own "),
    ],
)
def test_the_call_then_the_notes_settings_then_the_main_ones(own, call, first):
    chosen, fallback = models_for_notes(Settings(**MAIN, **own), Override(**call))
    assert f"{chosen.url[8:-8]} {chosen.name} {chosen.key}" == first
    assert (fallback.name, fallback.key) == ("main", "main-key")


def test_one_model_is_not_its_own_fallback():
    assert [model.name for model in models_for_notes(Settings(**MAIN), Override())] == ["main"]
    assert [model.name for model in models_for_notes(Settings(**OWN), Override())] == ["own"]


@pytest.fixture
def other(short_waits):
    with FakeModel(name="other", key=OTHER_KEY) as other:
        yield other


@pytest.mark.parametrize(
    "fault", [None, lambda: error(500, "down"), lambda: error(401, "no"), lambda: asyncio.sleep(9)]
)
def test_the_main_model_stands_in_once(desk, model, other, fault):
    desk.configure(**{f"ARTICLE_SUMMARY_{name}": value for name, value in other.settings.items()})
    other.script = lambda text, body: fault and fault()
    job = desk.notes("1", timeout=0.5)
    assert (job.notes[0].model, other.titles) == (model.name if fault else "other", ["Title 1"])
    assert len(model.calls) == len(job.warnings) == bool(fault)


def test_a_callers_address_is_guarded_and_gets_no_stored_key(desk, model, other):
    with pytest.raises(InputError, match="SIGNALDESK_ALLOW_HOSTS"):
        desk.notes("1", llm_api_url=f"{other.url}/v1")
    with pytest.raises(InputError, match="SIGNALDESK_ALLOW_HOSTS"):
        desk.notes("1", llm_api_url=f"http://localhost:{other.port}/v1")
    assert not other.keys_seen
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1", ARTICLE_SUMMARY_LLM_API_KEY="a-stored-key")
    desk.notes("1", llm_api_url=f"{other.url}/v1")
    assert other.keys_seen == {None}


def test_a_key_within_an_address_is_not_quoted_back(desk, site):
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
    site.serve("/chat/completions", lambda request: error(401, f"{request.path_qs} {request.headers['Authorization']}"))
    job = desk.notes("1", llm_api_url=f"http://me:hunter22@127.0.0.1:{site.port}?key={OTHER_KEY}", llm_model="m")
    assert "/chat/completions?*** Basic ***" in job.error_summary and OTHER_KEY not in job.error_summary


@pytest.mark.parametrize("key", [OTHER_KEY, "sk-wrong-and-quoted-back"])
def test_a_callers_key_is_stored_nowhere_in_clear(desk, other, key):
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
    job = desk.notes("1", llm_api_url=f"{other.url}/v1", llm_model="other", llm_api_key=key)
    assert other.keys_seen == {f"Bearer {key}"} and (job.status == "success") == (key == OTHER_KEY)
    assert [path for path in desk.home.root.rglob("*") if path.is_file() and key.encode() in path.read_bytes()] == []
