import asyncio

import pytest
import sqlalchemy as sa

from signaldesk.core.errors import ServiceError
from signaldesk.llm.gateway import AskFailed, Gateway, ProviderUnusable
from signaldesk.llm.store import llm_calls
from signaldesk.reader.summaries.by_model import SummaryReply
from tests.fakes.model import completion, error

pytestmark = pytest.mark.usefixtures("short_waits")


def ask(desk, *texts, instructions="Reply in json.", max_retries=2, timeout=10):
    settings = desk.app.settings()

    async def main():
        provider = desk.app.providers.get(settings.model(), settings.llm_max_concurrency)
        async with Gateway(
            desk.app.db, provider, settings, job_id="job", timeout=timeout, max_retries=max_retries
        ) as gateway:
            asks = (gateway.ask("test", instructions, str(text), SummaryReply) for text in texts)
            return await asyncio.gather(*asks, return_exceptions=True)

    return asyncio.run(main())


def in_turn(*responses):
    waiting = list(responses)
    return lambda text, body: waiting.pop(0) if waiting else None


def succeeded(answers):
    return sum(not isinstance(answer, Exception) for answer in answers)


@pytest.mark.usefixtures("each_database")
def test_a_text_is_paid_for_once_per_prompt_and_every_call_is_logged(desk, model):
    assert [answer.cached for answer in ask(desk, "a", "a") + ask(desk, "a")] == [False, True, True]
    assert not ask(desk, "a", instructions="Other json.")[0].cached
    with desk.app.db.reading() as conn:
        calls = conn.execute(sa.select(llm_calls)).all()
    assert [(call.function, call.prompt_tokens, call.completion_tokens) for call in calls] == [("test", 100, 20)] * 2
    assert len(model.calls) == 2


def test_another_model_does_not_share_the_cache(desk, model):
    ask(desk, "a")
    desk.configure(LLM_MODEL="another")
    assert isinstance(ask(desk, "a")[0], AskFailed)


@pytest.mark.parametrize("takes_schema", [True, False])
def test_an_invalid_reply_is_asked_again_with_the_fault(desk, model, takes_schema):
    model.takes_schema, model.script = takes_schema, in_turn(completion({"summary": "x"}))
    assert succeeded(ask(desk, "a", max_retries=1)) == 1
    assert "category: Field required" in model.calls[1]["messages"][-1]["content"]
    assert model.calls[1]["response_format"]["type"] == ("json_schema" if takes_schema else "json_object")


@pytest.mark.parametrize("max_retries", [0, 2])
def test_retries_are_bounded(desk, model, max_retries):
    model.script = lambda text, body: completion("no")
    assert isinstance(ask(desk, "a", max_retries=max_retries)[0], AskFailed)
    assert len(model.calls) == max_retries + 1


def test_a_reply_that_was_cut_off_gets_more_room(desk, model):
    model.script = in_turn(completion("", "length"))
    assert succeeded(ask(desk, "a")) == 1
    assert model.calls[1]["max_tokens"] > model.calls[0]["max_tokens"]


def test_the_room_that_a_reasoning_model_needs_is_learnt_once(desk, model):
    desk.configure(LLM_MAX_CONCURRENCY=1)
    model.script = lambda text, body: completion("", "length") if body["max_tokens"] < 2000 else None
    assert (succeeded(ask(desk, *range(10))), len(model.calls)) == (10, 11)


def test_a_field_that_the_provider_refuses_is_dropped(desk, model):
    model.script = lambda text, body: error(400, "Unsupported value: 'temperature'") if "temperature" in body else None
    assert succeeded(ask(desk, "a", "b", max_retries=0)) == 2


@pytest.mark.parametrize(("ceiling", "first", "second"), [(64, 16, 32), (24, 24, 24)])
def test_concurrency_doubles_from_16_or_starts_at_a_low_ceiling(desk, model, ceiling, first, second):
    desk.configure(LLM_MAX_CONCURRENCY=ceiling)
    waves = [(first, asyncio.Event()), (second, asyncio.Event())]
    peaks = []

    async def in_waves(text, body):
        size, full = waves[len(model.calls) > first]
        if model.in_flight == size:
            await asyncio.sleep(0.1)  # time for any call beyond the limit to arrive
            peaks.append(model.peak)
            full.set()
        await full.wait()

    model.script = in_waves
    assert succeeded(ask(desk, *range(first + second + 8))) == first + second + 8
    assert set(peaks) == {first, second}


def test_throttling_fails_nothing_and_uses_no_retry(desk, model):
    model.capacity, model.delay = 4, 0.05
    assert succeeded(ask(desk, *range(60), max_retries=0)) == 60
    assert 0 < model.throttled < 45


def test_retry_after_is_obeyed_up_to_our_patience(desk, model):
    model.script = in_turn(error(429, "slow down", headers={"Retry-After": "0.3"}))
    ask(desk, "a")
    with desk.app.db.reading() as conn:
        first, second = conn.scalars(sa.select(llm_calls.c.started_at).order_by(llm_calls.c.id))
    assert second - first >= 0.3
    model.script = in_turn(error(429, "slow down", headers={"Retry-After": "3600"}))
    assert isinstance(ask(desk, "b")[0], ProviderUnusable)


def test_a_passing_outage_is_ridden_out(desk, model):
    model.script = in_turn(*(error(503, "overloaded") for _ in range(4)))
    assert succeeded(ask(desk, *range(20), max_retries=3)) == 20


def test_a_silent_provider_meets_the_deadline(desk, model):
    model.delay = 30
    assert all(isinstance(answer, ProviderUnusable) for answer in ask(desk, *range(5), timeout=0.1))


@pytest.mark.usefixtures("each_database")
def test_the_budget_is_overshot_by_one_call_at_most(desk, model):
    desk.configure(LLM_DAILY_TOKEN_BUDGET=500)
    answers = ask(desk, *range(30))
    assert succeeded(answers) == len(model.calls) == 5  # at 120 tokens each
    assert all("LLM_DAILY_TOKEN_BUDGET" in str(answer) for answer in answers if isinstance(answer, ServiceError))
