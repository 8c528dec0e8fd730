import asyncio
import socket
import time
from contextlib import ExitStack
from email.utils import formatdate

import pytest

from poc.providers import ModelBinding, ModelSession, chat, recording
from poc.providers.error_parsing import retry_after
from poc.providers.models import resolve
from tests.model_server import Answer, Drop, Fault, Hang


def fault(status, **error):
    return Fault(status, body={"error": {"message": "No.", **error}})


@pytest.mark.parametrize(
    ("answer", "kind", "requests"),
    [
        (Fault(429, "Over your per-minute quota. See the billing page."), "rate_limit", 8),
        (Fault(402, headers={"Retry-After": "0"}), "rate_limit", 8),
        (Fault(429, type="insufficient_quota"), "quota", 1),
        (fault(429, details={"error_code": "enforced_spend_limit_reached"}), "quota", 1),
        (Fault(400, "Your credit balance is too low."), "quota", 1),
        (Fault(402), "quota", 1),
        (Fault(401), "auth", 1),
        (Fault(403), "auth", 1),
        (Fault(400, "API key not valid."), "auth", 1),
        (Fault(403, "Your input was flagged by moderation."), "refusal", 1),
        (Fault(404, "model 'test' not found"), "unknown_model", 1),
        (Fault(408), "read_timeout", 2),
        (Fault(529, type="overloaded_error"), "overload", 4),
        (Fault(502, body=b"<html>Bad gateway</html>"), "overload", 4),
        (fault(400, code="context_length_exceeded"), "context_length", 1),
        (Fault(400, "prompt is too long: 9 tokens > 8 maximum"), "context_length", 1),
        (Fault(400, type="exceed_context_size_error"), "context_length", 1),
        (Fault(400, "Unknown parameter."), "bad_request", 1),
        (fault(200, code=429), "rate_limit", 8),
        (fault(200, code=402), "quota", 1),
        (Fault(200, body={"choices": [{"error": {"code": 502, "message": "Down."}}]}), "overload", 4),
        (Fault(200, body={"error": "Something broke."}), "overload", 4),
        (Drop(), "connection", 4),
    ],
)
async def test_failures_are_named_and_retried_only_where_that_helps(
    model_server, model, failure, answer, kind, requests
):
    model_server.respond_with(lambda request: answer)
    error = await failure(model)
    assert (error.kind, len(model_server.requests)) == (kind, requests)
    assert [attempt["kind"] for attempt in error.attempts] == [kind] * requests
    assert error.fatal == (kind in ("auth", "quota", "unknown_model"))
    assert model in str(error)


async def test_every_attempt_is_traced(model_server, model):
    model_server.queue(Fault(503, "Busy."), Drop(), Answer("Hi.", delay=0.02))
    with recording() as calls:
        reply = await chat(model, "Hello", purpose="greeting")
    busy, dropped, answered = reply.attempts
    assert (busy["attempt"], busy["status"], busy["message"]) == (1, 503, "HTTP 503: Busy.")
    assert dropped["kind"] == "connection" and "wait_s" in dropped
    assert (answered["kind"], answered["output_tokens"]) == ("ok", 5)
    assert reply.latency_s >= answered["latency_s"] >= 0.02
    assert [(call["purpose"], call["attempts"]) for call in calls] == [("greeting", reply.attempts)]


async def test_mixed_failures_share_one_bound_which_the_user_can_set(model_server, failure, monkeypatch):
    model_server.queue(*[Fault(500), Drop(), Fault(429)] * 3, Fault(500))
    assert len((await failure(model_server.model)).attempts) == 8
    monkeypatch.setenv("POC_MODEL_ATTEMPTS", "1")
    assert len((await failure(model_server.model)).attempts) == 1


async def test_a_silent_server_is_a_read_timeout(model_server, model, failure):
    model_server.respond_with(lambda request: Hang())
    error = await failure(ModelBinding(model, timeout=0.6))
    assert (error.kind, len(error.attempts)) == ("read_timeout", 2)


async def test_a_closed_port_and_a_full_one_are_told_apart(model, failure):
    with ExitStack() as sockets:
        listener = sockets.enter_context(socket.socket())
        listener.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        binding = ModelBinding(model, base_url=url, timeout=0.6, max_attempts=1)
        refused = await failure(binding)
        assert refused.kind == "connection" and "server is running" in str(refused)
        # Once its queue is full, a listener that accepts nobody leaves a caller waiting.
        listener.listen(0)
        for _ in range(4):
            caller = sockets.enter_context(socket.socket())
            caller.setblocking(False)
            caller.connect_ex(listener.getsockname())
        assert (await failure(binding)).kind == "connect_timeout"


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after-ms": "250", "retry-after": "9"}, 0.25),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        *(({"retry-after": text}, None) for text in ("soon", "-1", "inf", "nan", "")),
    ],
)
def test_retry_after_is_read_in_each_form(headers, seconds):
    assert retry_after(headers) == seconds


async def test_retry_after_holds_back_other_calls_too(model_server, model):
    arrivals = []

    def respond(request):
        arrivals.append(time.monotonic())
        return Fault(429, headers={"Retry-After": "0.3"}) if len(arrivals) == 1 else None

    model_server.respond_with(respond)
    session = ModelSession()
    with session.active():
        first = asyncio.create_task(chat(model, "Hello"))
        while not first.done() and not session.throttle(resolve(model)).pause:  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        await asyncio.gather(first, chat(model, "Hello"))
    assert min(arrivals[1:]) - arrivals[0] >= 0.3


async def test_a_wait_beyond_the_bound_is_reported_and_not_sat_out(model_server, failure):
    model_server.queue(Fault(429, headers={"Retry-After": formatdate(time.time() + 3600, usegmt=True)}))
    with ModelSession().active():
        error = await failure(model_server.model)
        assert (await chat(model_server.model, "Hello")).text
    assert (error.kind, len(error.attempts)) == ("rate_limit", 1)
    assert error.retry_after == pytest.approx(3600, abs=30) and "wait of 3," in str(error)


async def test_concurrency_backs_off_to_what_the_server_takes_and_recovers(model_server):
    def respond(request):
        return Fault(429) if model_server.in_flight >= 4 else Answer("Hi.", delay=0.02)

    model_server.respond_with(respond)
    session = ModelSession()
    with session.active():
        await asyncio.gather(*(chat(model_server.model, "Hello") for _ in range(32)))
        before = session.spend()["retries"]
        await asyncio.gather(*(chat(model_server.model, "Hello") for _ in range(64)))
        # With no memory of the limit, the first wave alone would be turned down 60 times.
        assert before > 0 and session.spend()["retries"] - before < 45
        model_server.respond_with(lambda request: Answer("Hi.", delay=0.1))
        model_server.most_in_flight = 0
        await asyncio.gather(*(chat(model_server.model, "Hello") for _ in range(100)))
    assert model_server.most_in_flight > 8


async def test_a_bad_key_stops_waiting_calls_and_later_ones(model_server, model, failure):
    model_server.queue(Fault(503, headers={"Retry-After": "100"}), Fault(401, delay=0.05))
    with ModelSession().active() as session:
        async with asyncio.timeout(30):
            errors = [*await asyncio.gather(failure(model), failure(model)), await failure(model)]
    assert [error.kind for error in errors] == ["auth"] * 3
    assert "_API_KEY" in str(session.stopped) and len(model_server.requests) == 2


@pytest.mark.parametrize(
    ("message", "field"),
    [("response_format is unavailable", "response_format"), ("temperature is unsupported", "temperature")],
)
async def test_a_parameter_that_is_turned_down_is_not_sent_again(model_server, offer, message, field):
    model_server.respond_with(lambda request: Fault(400, message) if field in request.body else {"price": 5})
    for _ in range(2):
        assert (await chat(model_server.model, "Hello", schema=offer, temperature=0)).data == {"price": 5}
    assert [field in request.body for request in model_server.requests] == [True, False, False]
    assert model_server.requests[2].schema or '"price"' in model_server.requests[2].prompt


async def test_a_cancelled_call_is_recorded_and_gives_up_its_place(model_server):
    model_server.queue(Fault(429), Hang())
    with ModelSession(max_tokens=100).active(), recording() as calls:
        call = asyncio.create_task(chat(model_server.model, "Hello"))
        while len(model_server.requests) < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        call.cancel()
        assert (await asyncio.wait_for(chat(model_server.model, "Hello"), 30)).text
    assert calls[0]["error"]["kind"] == "cancelled"
