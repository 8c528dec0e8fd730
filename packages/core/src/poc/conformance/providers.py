"""Conformance checks for a provider. A real model is called only if the user names one."""

from __future__ import annotations

import inspect
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs

from poc.agents.timeouts import OutOfTime, guarded
from poc.conformance.checks import Failed, Skipped, located
from poc.providers import ChatRequest, Completion, Endpoint, ProviderError, ProviderSpec, chat
from poc.providers.models import resolve
from poc.sync import wait_for

_TEST_KEY = "not-a-real-key"
_UNREACHABLE_TIMEOUT_S = 2.0
_SCHEMA = {
    "type": "object",
    "properties": {"answer": {"type": "integer"}},
    "required": ["answer"],
    "additionalProperties": False,
}


@attrs.frozen
class ProviderCase:
    """The provider under test, and the `provider/model` name that the user gave, if any."""

    spec: ProviderSpec
    model: str | None

    def named_model(self) -> str:
        if not self.model:
            raise Skipped(f"It calls a model. Name one: --model {self.spec.id}/MODEL")
        return self.model


def builds(case: ProviderCase) -> None:
    """Its factory builds a provider with an async chat()."""

    async def build(endpoint: Endpoint) -> Any:
        provider = case.spec.factory(endpoint)
        await _close(provider)
        return provider

    with _closed_port() as endpoint:
        provider = wait_for(build(endpoint))
    if not inspect.iscoroutinefunction(getattr(provider, "chat", None)):
        raise Failed(f"The factory gave a {type(provider).__name__}, which has no `async def chat(request)`.")


def unreachable_server(case: ProviderCase) -> str | None:
    """A server that cannot be reached gives ProviderError."""
    if not (case.spec.base_url or case.spec.needs_url):
        return "it takes no URL"
    with _closed_port() as endpoint:
        try:
            answer = _ask(case.spec, endpoint, "test")
        except ProviderError:
            return None
        except OutOfTime:
            raise Failed("It kept waiting. Send once, within endpoint.timeout; core retries.") from None
        except Exception as error:
            raise Failed(
                f"It raised {located(error)}. Raise ProviderError('connection', ...), so that a run retries "
                "and reports the fault as the provider's."
            ) from error
    raise Failed(
        f"It answered {answer!r:.80}. Send to endpoint.base_url, and raise ProviderError on a fault: "
        "a stand-in reply would be scored as the model's move."
    )


def completion(case: ProviderCase) -> None:
    """A question gets a Completion with text."""
    model = resolve(case.named_model())
    answer = _ask(case.spec, model.endpoint, model.model_id)
    if not isinstance(answer, Completion):
        raise Failed(f"chat() returned a {type(answer).__name__}. Wrap it: Completion(text).")
    if not isinstance(answer.text, str) or not answer.text.strip():
        raise Failed(f"The text is {answer.text!r:.80}. Look at which field of the response it is read from.")
    for name in ("input_tokens", "output_tokens"):
        count = getattr(answer, name)
        if count is not None and not (isinstance(count, int) and count >= 0):
            raise Failed(f"{name} is {count!r}. Give a whole number, or None to have it estimated.")


def schema(case: ProviderCase) -> None:
    """A request with a JSON schema gets JSON that fits."""
    try:
        wait_for(chat(case.named_model(), "What is two plus two?", schema=_SCHEMA))
    except ProviderError as error:
        raise Failed(
            f"{error} Pass request.schema on, or raise ProviderError(..., unsupported='schema') to have it "
            "put in the prompt."
        ) from None


@contextmanager
def _closed_port() -> Iterator[Endpoint]:
    """An endpoint that refuses connections. Its port stays bound, so no other server can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}/v1"
        yield Endpoint(base_url=url, key=_TEST_KEY, timeout=_UNREACHABLE_TIMEOUT_S, rebound=True)


def _ask(spec: ProviderSpec, endpoint: Endpoint, model: str) -> Any:
    request = ChatRequest(model=model, messages=[{"role": "user", "content": "Say hello."}], max_tokens=2048)

    async def ask() -> Any:
        provider = spec.factory(endpoint)
        try:
            return await guarded(provider.chat(request), endpoint.timeout * 2)
        finally:
            await _close(provider)

    return wait_for(ask())


async def _close(provider: object) -> None:
    if close := getattr(provider, "aclose", None):
        await close()


GATES = (builds,)
CHECKS = (unreachable_server, completion, schema)
