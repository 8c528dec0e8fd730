"""A scriptable model server on loopback that speaks the OpenAI and the Anthropic shapes.

    async def test_something(model_server):
        model_server.queue("plain text", {"some": "json"}, Fault(429), Hang())   # one per request, in order
        model_server.respond_with(lambda request: request.prompt.upper())        # once the queue is empty
        await chat(model_server.model, "hello")
        assert model_server.requests[0].body["model"] == "test"

With nothing scripted (or None from the function) it answers with text, or with JSON that is valid for the
request's schema. `python -m tests.model_server --latency 0.05` prints its base URL and serves those answers.
"""

import argparse
import asyncio
import contextlib
import json
import threading
from collections import deque
from dataclasses import dataclass, field

import pytest

DEFAULT_TEXT = "Thanks for telling me. What matters most to you here?"


@dataclass
class Request:
    path: str
    headers: dict
    """By lower-case name."""
    body: dict

    @property
    def anthropic(self):
        return self.path.partition("?")[0].endswith("/messages")

    @property
    def key(self):
        return self.headers.get("x-api-key") or self.headers.get("authorization", "")[len("Bearer ") :]

    @property
    def messages(self):
        """The messages, with Anthropic's top-level system prompt first."""
        system = [{"role": "system", "content": self.body["system"]}] if "system" in self.body else []
        return system + self.body.get("messages", [])

    @property
    def prompt(self):
        """The text of all messages."""
        return "\n".join(str(message.get("content") or "") for message in self.messages)

    @property
    def schema(self):
        if self.anthropic:
            return self.body.get("output_config", {}).get("format", {}).get("schema")
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


@dataclass
class Answer:
    """A completion. `finish` is sent as given, so use the provider's word for it."""

    text: str | None = None
    tool_calls: list = field(default_factory=list)
    """Pairs of a name and arguments."""
    finish: str | None = None
    input_tokens: int = 10
    output_tokens: int = 5
    delay: float = 0.0
    fields: dict = field(default_factory=dict)
    """More fields for an OpenAI-shaped message, such as `reasoning_content`."""
    usage: dict | None = None
    """Replaces the usual usage object."""


@dataclass
class Fault:
    """An error with any status, 200 included. `body` (JSON or bytes) replaces the usual error object."""

    status: int = 500
    message: str = "Scripted fault."
    type: str = "error"
    headers: dict = field(default_factory=dict)
    body: object = None
    delay: float = 0.0


class Hang:
    """Never answer."""


class Drop:
    """Close the connection without an answer."""


def example(schema, root=None):
    """A value that is valid for a JSON schema of the usual kind."""
    root = root or schema
    if not isinstance(schema, dict):
        return None
    if "$ref" in schema:
        target = root
        for part in schema["$ref"].split("/")[1:]:
            target = target[part]
        return example(target, root)
    if "const" in schema or "enum" in schema:
        return schema["enum"][0] if "enum" in schema else schema["const"]
    for choice in ("anyOf", "oneOf", "allOf"):
        if choice in schema:
            return example(schema[choice][0], root)
    kind = schema.get("type", "object")
    if isinstance(kind, list):
        kind = "null" if "null" in kind else kind[0]
    if kind == "object":
        return {name: example(part, root) for name, part in schema.get("properties", {}).items()}
    if kind == "array":
        return [example(schema.get("items", {}), root)] * schema.get("minItems", 0)
    if kind in ("number", "integer"):
        return _number(schema, kind)
    if kind == "string":
        return DEFAULT_TEXT.ljust(schema.get("minLength", 0), ".")[: schema.get("maxLength")]
    return False if kind == "boolean" else None


def _number(schema, kind):
    low = schema.get("minimum", schema.get("exclusiveMinimum"))
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    if low is None:
        return 0 if high is None else min(0, high - 1)
    if high is None:
        return low + 1
    return (low + high) // 2 if kind == "integer" else (low + high) / 2


def _openai_body(answer):
    message = {"role": "assistant", "content": answer.text, **answer.fields}
    if answer.tool_calls:
        message["tool_calls"] = [
            {
                "id": f"call_{n}",
                "type": "function",
                "function": {
                    "name": name,
                    "arguments": given if isinstance(given, str) else json.dumps(given),
                },
            }
            for n, (name, given) in enumerate(answer.tool_calls)
        ]
    finish = answer.finish or ("tool_calls" if answer.tool_calls else "stop")
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": answer.input_tokens, "completion_tokens": answer.output_tokens},
    }


def _anthropic_body(answer):
    blocks = [] if answer.text is None else [{"type": "text", "text": answer.text}]
    for n, (name, given) in enumerate(answer.tool_calls):
        blocks.append({"type": "tool_use", "id": f"call_{n}", "name": name, "input": given})
    return {
        "type": "message",
        "role": "assistant",
        "content": blocks,
        "stop_reason": answer.finish or ("tool_use" if answer.tool_calls else "end_turn"),
        "usage": {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens},
    }


def _http(answer, request):
    if isinstance(answer, Fault):
        status, headers, body = answer.status, answer.headers, answer.body
        if body is None:
            body = {"type": "error", "error": {"type": answer.type, "message": answer.message}}
    else:
        status, headers = 200, {}
        body = _anthropic_body(answer) if request.anthropic else _openai_body(answer)
        body["usage"] = answer.usage or body["usage"]
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"content-type": "application/json", "content-length": len(content)} | headers
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} Scripted\r\n{head}\r\n".encode() + content


class _Connection(asyncio.Protocol):
    def __init__(self, server):
        self.server = server
        self.received = b""

    def connection_made(self, transport):
        self.transport = transport
        self.server.connections.add(transport)

    def connection_lost(self, error):
        self.server.connections.discard(self.transport)

    def data_received(self, data):
        self.received += data
        head, ended, rest = self.received.partition(b"\r\n\r\n")
        if not ended:
            return
        first, *lines = head.decode("latin-1").split("\r\n")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        length = int(headers.get("content-length", 0))
        if len(rest) >= length:
            self.received = rest[length:]
            self.answer(Request(first.split()[1], headers, json.loads(rest[:length] or "{}")))

    def answer(self, request):
        answer = self.server.next_answer(request)
        if isinstance(answer, Drop):
            self.transport.close()
        elif not isinstance(answer, Hang):
            self.server.in_flight += 1
            self.server.most_in_flight = max(self.server.most_in_flight, self.server.in_flight)
            delay = self.server.latency + answer.delay
            asyncio.get_running_loop().call_later(delay, self.send, _http(answer, request))

    def send(self, response):
        self.server.in_flight -= 1
        if not self.transport.is_closing():
            self.transport.write(response)


class ModelServer:
    """Serves from a thread of its own inside `with`. `url` is the host; `base_url` adds `/v1`."""

    model = "custom/test"

    def __init__(self, latency=0.0, keep_requests=True, tls=None):
        self.tls = tls
        self.latency = latency
        self.requests = [] if keep_requests else deque(maxlen=1)
        self.in_flight = self.most_in_flight = 0
        self.connections = set()
        self._queued = deque()
        self._respond = lambda request: None

    def queue(self, *answers):
        """Each is text, a dict or list (sent as JSON text), an `Answer`, `Fault`, `Hang` or `Drop`."""
        self._queued.extend(answers)

    def respond_with(self, function):
        """`function(request)` returns what `queue` takes, or None for the default answer."""
        self._respond = function

    def next_answer(self, request):
        self.requests.append(request)
        answer = self._queued.popleft() if self._queued else self._respond(request)
        if answer is None:
            answer = DEFAULT_TEXT if request.schema is None else json.dumps(example(request.schema))
        if isinstance(answer, dict | list):
            answer = json.dumps(answer)
        return Answer(answer) if isinstance(answer, str) else answer

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        listen = self._loop.create_server(
            lambda: _Connection(self), "127.0.0.1", 0, backlog=1024, ssl=self.tls
        )
        self._listener = asyncio.run_coroutine_threadsafe(listen, self._loop).result()
        self.url = f"http{'s' if self.tls else ''}://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        self.base_url = f"{self.url}/v1"
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _close(self):
        self._listener.close()
        for transport in list(self.connections):
            transport.abort()


@pytest.fixture
def model_server(monkeypatch):
    """A running `ModelServer` that `custom/...` models reach."""
    with ModelServer() as server:
        monkeypatch.setenv("CUSTOM_BASE_URL", server.base_url)
        yield server


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve default model answers until stopped.")
    parser.add_argument("--latency", type=float, default=0.0, help="seconds before each answer")
    with ModelServer(parser.parse_args().latency, keep_requests=False) as served:
        print(served.base_url, flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            threading.Event().wait()
