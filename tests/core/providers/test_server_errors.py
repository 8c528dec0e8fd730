"""Errors and waits as different services word them. The bodies are synthetic."""

import asyncio
import json

import pytest

import poc
from poc.providers import ModelSession, chat
from poc.providers.error_parsing import classify
from poc.runner.compare import RunStopped
from tests.model_server import Fault, Hang

USAGE_LIMIT = "You have reached your specified API usage limits. You will regain access on 2027-01-01."
GEMINI_QUOTA = "You exceeded your current quota, please check your plan and billing details."


def plain(message, **fields):
    return {"error": {"message": message, "type": "invalid_request_error", **fields}}


def gemini(message, *details):
    return [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT", "details": details}}]


def classified(status, body, **headers):
    return classify(status, headers, json.dumps(body).encode())


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (400, plain(USAGE_LIMIT), "quota"),
        (400, plain("You have reached your specified workspace API usage limits."), "quota"),
        (400, plain("Budget has been exceeded! Current cost: 10.2, Max budget: 10"), "quota"),
        (400, plain("Access is blocked.", code="blocked_api_access"), "quota"),
        (400, plain("Insufficient Balance"), "quota"),
        (400, plain("Monthly quota exhausted"), "quota"),
        (400, gemini("The free tier is not available in your country. Please enable billing."), "quota"),
        (500, plain("Upstream said: Your credit balance is too low."), "quota"),
        (403, plain("Key limit exceeded (total limit)."), "quota"),
        (429, {"error": "Your team has either used all available credits or reached its limit."}, "quota"),
        (429, plain("Rate limit exceeded: free-models-per-day."), "quota"),
        (429, plain("Rate limit reached on tokens per day (TPD). Please try again in 1h2m."), "quota"),
        (429, gemini(GEMINI_QUOTA, {"quotaId": "RequestsPerDayPerProject"}, {"retryDelay": "9s"}), "quota"),
        (429, gemini(GEMINI_QUOTA, {"quotaId": "RequestsPerMinutePerProject"}), "rate_limit"),
        (429, plain("Rate limit reached on requests per day (RPD). Please try again in 8.6s."), "rate_limit"),
        (429, plain("Service tier capacity exceeded for this model."), "rate_limit"),
        (400, gemini("Please pass a valid API key"), "auth"),
        (200, gemini("Please pass a valid API key"), "auth"),
        (400, gemini("API key expired. Please renew the API key."), "auth"),
        (400, gemini("Request refused.", {"reason": "API_KEY_INVALID"}), "auth"),
        (400, gemini("User location is not supported for the API use."), "auth"),
        (
            400,
            {"code": "Client specified an invalid argument", "error": "Incorrect API key provided"},
            "auth",
        ),
        (400, plain("This organization has been disabled."), "auth"),
        (400, plain("Access denied due to invalid subscription key."), "auth"),
        (400, plain("The model `old` has been decommissioned and is no longer supported."), "unknown_model"),
        (400, plain("Model Not Exist"), "unknown_model"),
        (
            400,
            {"object": "error", "message": "Invalid model: tiny", "type": "invalid_model"},
            "unknown_model",
        ),
        (400, plain("The input token count (9) exceeds the maximum allowed (8)."), "context_length"),
        (400, plain("The prompt triggered the content management policy."), "refusal"),
        (413, plain("Too large, see https://x.test/billing", code="rate_limit_exceeded"), "context_length"),
        (400, plain("The thinking budget exceeds what this model takes."), "bad_request"),
        (503, plain("The load balancer could not reach a host."), "overload"),
        # What the model or the prompt said is not what the server says.
        (400, plain("Failed.", code="tool_use_failed", failed_generation="Your credit ran out"), "malformed"),
        (422, {"detail": [{"msg": "Field required", "input": "My API key is not valid"}]}, "bad_request"),
        (403, plain("Input was flagged", metadata={"flagged_input": "insufficient funds"}), "refusal"),
    ],
)
def test_an_error_is_named_for_its_meaning_whatever_its_status(status, body, kind):
    assert classified(status, body).kind == kind


def test_the_message_is_the_servers_sentence():
    assert (
        str(classified(400, gemini("Please pass a valid API key"))) == "HTTP 400: Please pass a valid API key"
    )


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        (gemini("Slow down.", {"@type": "RetryInfo", "retryDelay": "34s"}), 34),
        (gemini("Slow down.", {"retryDelay": "0.5s"})[0], 0.5),
        (gemini("Slow down.", {"retry_delay": {"seconds": 7}}), 7),
        (gemini("Please retry in 12.5s."), 12.5),
        (plain("Please try again in 1m2.5s. Need more tokens?"), 62.5),
        (plain("Please try again in 250ms."), 0.25),
        (plain("Please retry after 6 seconds."), 6),
        (plain("Slow down.", metadata={"retry_after_seconds": 3}), 3),
        (plain("Slow down.", retry_after_ms=300), 0.3),
        (plain("Please try again in a while."), None),
        (gemini("Slow down.", {"retryDelay": "-4s"}), None),
    ],
)
def test_a_wait_in_the_body_is_read_but_a_header_comes_first(body, seconds):
    assert classified(429, body).retry_after == seconds
    assert classified(429, body, **{"retry-after": "2"}).retry_after == 2


async def test_the_wait_in_the_body_is_kept(model_server):
    model_server.queue(Fault(429, body=gemini(GEMINI_QUOTA, {"retryDelay": "0.1s"})))
    reply = await chat(model_server.model, "Hello")
    assert reply.attempts[0]["wait_s"] == 0.1 <= reply.latency_s


@pytest.mark.parametrize(
    ("body", "requests"),
    [(plain(USAGE_LIMIT), 1), (gemini("Please pass a valid API key"), 1), (plain("Konto gesperrt."), 10)],
)
async def test_a_lasting_http_400_stops_the_run_even_in_unknown_words(model_server, tmp_path, body, requests):
    model_server.respond_with(lambda request: Fault(400, body=body))
    session = ModelSession(model_server.model)
    with pytest.raises(RunStopped):
        await poc.compare("insurance-renewal", ["llm"], model=session, concurrency=1, out=tmp_path)
    assert session.stopped.fatal and len(model_server.requests) == requests


async def test_quick_rejections_among_slow_answers_do_not_stop_the_run(model_server, failure):
    answers = {"Slow": Hang(), "Odd": Fault(400), "Hello": "Hi."}
    model_server.respond_with(lambda request: answers[request.prompt])
    with ModelSession().active() as session:
        slow = asyncio.create_task(chat(model_server.model, "Slow"))
        await asyncio.gather(*(failure(model_server.model, "Odd") for _ in range(20)))
        await chat(model_server.model, "Hello")
        await failure(model_server.model, "Odd")
        slow.cancel()
    assert session.stopped is None
