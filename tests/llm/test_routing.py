import shutil

import pytest

from signaldesk.core.errors import InputError
from signaldesk.core.settings import Settings
from signaldesk.llm import routing
from signaldesk.office.functions import TIERS
from signaldesk.setup.init import initialise
from tests.fakes.model import FakeModel, completion

ACTIVE = {"LLM_API_URL": "https://active.invalid", "LLM_MODEL": "main", "LLM_API_KEY": "main-key"}
FILE = routing.Routing(
    providers={"zai": {"base_url": "https://zai.invalid", "api_key_env": "Z"}}, functions={"mapped": "zai/org/glm"}
)
TIERED = {"LLM_MIXED_ROUTING_ENABLED": "true", "LLM_FAST_MODEL": "org/small", "LLM_STRONG_MODEL": "zai/big"}


@pytest.mark.parametrize(
    ("function", "tier", "settings", "expected"),
    [
        ("mapped", "fast", {}, "zai org/glm z-key"),
        ("mapped", "fast", TIERED, "zai org/glm z-key"),
        ("mapped", "fast", {"OPENCLAW_ROUTING_ENABLED": "false"}, "active main main-key"),
        ("other", "fast", {}, "active main main-key"),
        ("other", "fast", TIERED | {"LLM_MIXED_ROUTING_ENABLED": "0"}, "active main main-key"),
        ("other", "fast", TIERED, "active org/small main-key"),
        ("other", "strong", TIERED, "zai big z-key"),
        ("other", "strong", {"LLM_MIXED_ROUTING_ENABLED": "true"}, "active main main-key"),
    ],
)
def test_precedence(function, tier, settings, expected):
    model = routing.choose(function, tier, Settings(**ACTIVE, **settings), FILE, {"Z": "z-key"})
    assert f"{model.url[8:-8]} {model.name} {model.key}" == expected


def test_a_missing_key_is_named_and_never_replaced_by_another():
    with pytest.raises(InputError, match="Set Z"):
        routing.choose("mapped", "fast", Settings(**ACTIVE), FILE, {})


def test_the_example_is_inert_until_it_is_named_and_then_loads(desk):
    initialise(desk.app)
    assert routing.load(desk.home, desk.app.settings(), TIERS)[0].functions == {}
    shutil.copy(desk.home.model_routing.with_suffix(".example.json"), desk.home.model_routing)
    assert len(routing.load(desk.home, desk.app.settings(), TIERS)[0].functions) == 11


@pytest.mark.parametrize(
    ("line", "advice"),
    [({"feishu_humanised_reply": "a/m"}, "humanized"), ({"feishu_humanized_reply": "m"}, "provider/model")],
)
def test_a_wrong_line_is_refused(desk, line, advice):
    desk.write(desk.home.model_routing, {"providers": {"a": {"base_url": "https://a.invalid"}}, "functions": line})
    with pytest.raises(InputError, match=f"line 1: .*{advice}"):
        routing.load(desk.home, desk.app.settings(), TIERS)


def test_a_routed_function_reaches_its_provider(desk, office, model):
    with FakeModel(name="glm", key="zai-key-0123") as other:
        other.script = lambda text, body: completion({"reply": "早。"})
        providers = {"zai": {"base_url": f"{other.url}/v1", "api_key_env": "ZAI_API_KEY"}}
        desk.write(
            desk.home.model_routing, {"providers": providers, "functions": {"feishu_humanized_reply": "zai/glm"}}
        )
        desk.configure(ZAI_API_KEY=other.key)
        answer = office.say("早上好")
    assert (answer.reply, model.calls, office.one("llm_calls").job_id) == ("早。", [], answer.trace_id)


def test_a_broken_route_loses_no_message(desk, office):
    desk.write(desk.home.model_routing, "{")
    answer = office.say("导出乱码了")
    assert answer.status == "completed" and "model_routing.json, line 1" in answer.reply
