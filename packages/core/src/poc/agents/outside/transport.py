"""Posts to a deployed agent through the providers' HTTP client, retry policy and error parsing."""

from __future__ import annotations

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast
from urllib.parse import urlsplit

import aiohttp
import attrs

from poc.agents.exchanges import is_watched, show
from poc.agents.replies import Reply, Unreadable, parsed_if_json
from poc.errors import BadInput
from poc.providers.connections import connect
from poc.providers.error_parsing import classify, error_in
from poc.providers.errors import SHORTEST_KEY_IN_ERROR, SHORTEST_KEY_IN_REPLY, ProviderError, safe_message
from poc.providers.models import DEFAULT_TIMEOUT_S
from poc.providers.protocol import Endpoint, ProviderSpec
from poc.providers.retries import RetryBudget
from poc.providers.session import ModelSession, current_session
from poc.providers.transport import CONNECT_TIMEOUT_S, HttpProvider, proxy_for

MAX_REPLY_BYTES = 2**20
_IS_IT_RUNNING = "Check the address, and that the agent is running."
_FAILURES_TO_STOP = 3
_SETTLE_CHECK_S, _SETTLE_CHECKS = 0.05, 600


@attrs.frozen(kw_only=True)
class Post:
    """One request. The names in `headers` are in lower case."""

    url: str
    headers: Mapping[str, str]
    body: Any
    keys: Sequence[str]
    """The secrets to remove from whatever comes back, longest first."""
    setup: str
    """The same for all requests that a wrong setting would break alike."""
    repeatable: bool = False
    """Whether it may be sent again although the agent may have acted on it."""

    def hidden(self, text: str, shortest: int = SHORTEST_KEY_IN_ERROR) -> str:
        """The text with `[key]` for each secret."""
        for key in self.keys:
            text = text.replace(key, "[key]") if len(key) >= shortest else text
        return text


class _NotSent(ProviderError):
    """No connection was made, so the agent has seen nothing."""


class _Client(HttpProvider):
    """One server's connections on one event loop, and how each setup has fared there."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint, str(endpoint.base_url), {})
        self.answered: set[str] = set()
        self.failures: Counter[str] = Counter()
        self.in_flight: Counter[str] = Counter()

    async def send(self, post: Post) -> tuple[aiohttp.ClientResponse, bytes]:
        async def own_cookies_only(request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType) -> Any:
            # A session cookie from one conversation must not reach another.
            request.headers.popall("cookie", None)
            request.headers.update({name: v for name, v in post.headers.items() if name == "cookie"})
            return await handler(request)

        # A kept connection may be closed just as it is used, and then nobody knows if the request arrived.
        headers = {**post.headers} if post.repeatable else {"connection": "close", **post.headers}
        data, content = json.dumps(post.body).encode(), bytearray()
        try:
            async with self._client.post(
                post.url, data=data, headers=headers, allow_redirects=False, middlewares=[own_cookies_only]
            ) as response:
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise ProviderError("crash", "answered with more than the limit of 1 MiB.")
                return response, bytes(content)
        except aiohttp.ConnectionTimeoutError:
            raise _NotSent("connect_timeout", "could not be reached: connecting timed out.") from None
        except aiohttp.ClientConnectorCertificateError as error:
            message = f"has a certificate that is not trusted: {error.certificate_error}."
            raise _NotSent("config", f"{message} Name its issuer's certificate in SSL_CERT_FILE.") from None
        except aiohttp.ClientConnectorError as error:
            message = f"could not be reached: {_why_unreachable(error)}. {_IS_IT_RUNNING}"
            raise _NotSent("connection", message) from None
        except aiohttp.ClientError as error:
            message = f"could not be reached: the connection broke ({type(error).__name__})."
            raise ProviderError("connection", message) from None


def _why_unreachable(error: aiohttp.ClientConnectorError) -> str:
    if isinstance(error, aiohttp.ClientConnectorDNSError) and error.os_error.strerror:
        return error.os_error.strerror
    return str(error) if isinstance(error, aiohttp.ClientSSLError) else "nothing answers there"


_SPEC = ProviderSpec("agent", cast(Any, _Client))


async def send(post: Post, read: Callable[[Any], Reply]) -> Reply:
    """Post, and `read` the reply's JSON value, or its text if it is not JSON. Raises `ProviderError`.

    A refused key or an empty quota stops the run. So does a setup that keeps failing and has never worked.
    """
    session, client, budget = current_session(), await _client_for(post.url), RetryBudget(None)
    while True:
        session.raise_if_stopped()
        client.in_flight[post.setup] += 1
        try:
            reply = await _attempt(client, post, read)
        except ProviderError as error:
            failure = error
        else:
            if reply[0]:
                client.answered.add(post.setup)
            return reply
        finally:
            client.in_flight[post.setup] -= 1
        unseen = isinstance(failure, _NotSent) or failure.status == 429
        if not (unseen or post.repeatable) or (wait := budget.wait_after(failure)) is None:
            break
        await session.sleep(wait)
    message = safe_message(post.hidden(f"{post.url.partition('?')[0]} {failure.message}"), None)
    explained = ProviderError(failure.kind, message, status=failure.status)
    # A 403 may be about this one request, as a firewall's is.
    is_fatal = (
        failure.status == 401 or failure.kind == "quota" or (failure.kind == "auth" and failure.status != 403)
    )
    if is_fatal or await _never_works(client, post, failure, session):
        session.stop(explained)
    raise explained


async def require_listening(url: str) -> None:
    """Raise `BadInput` unless a connection can be opened. Behind a proxy, only a request would tell."""
    address = urlsplit(url)
    if proxy_for(address):
        return
    port = address.port or (443 if address.scheme == "https" else 80)
    try:
        async with asyncio.timeout(CONNECT_TIMEOUT_S):
            _, writer = await asyncio.open_connection(address.hostname, port, happy_eyeballs_delay=0.25)
    except (OSError, UnicodeError):
        raise BadInput(f"Nothing answers at {address.scheme}://{address.netloc}. {_IS_IT_RUNNING}") from None
    writer.close()


async def _client_for(url: str) -> _Client:
    """The server's client, from the pool that closes the providers' clients when their loop ends."""
    address = urlsplit(url)
    endpoint = Endpoint(base_url=f"{address.scheme}://{address.netloc}", key=None, timeout=DEFAULT_TIMEOUT_S)
    return cast(_Client, (await connect(_SPEC, endpoint)).provider)


async def _attempt(client: _Client, post: Post, read: Callable[[Any], Reply]) -> Reply:
    if is_watched():
        sent = json.dumps({"url": post.url, "headers": dict(post.headers), "body": post.body})
        show("sent", parsed_if_json(post.hidden(sent)))
    response, content = await client.send(post)
    text, status = content.decode("utf-8-sig", errors="replace"), response.status
    body = parsed_if_json(post.hidden(text, SHORTEST_KEY_IN_REPLY))
    if is_watched():
        show("received", {"status": status, "body": parsed_if_json(post.hidden(text))})
    if status >= 300:
        raise _refused(status, response.headers, post.hidden(text))
    try:
        if response.content_type == "text/event-stream":
            raise Unreadable("It is a stream of events. Ask the agent for one whole reply.")
        return read(body)
    except Unreadable as error:
        if error_in(body):
            raise _refused(status, response.headers, post.hidden(text)) from None
        raise ProviderError("config", f"gave a reply that cannot be read. {error}") from None


def _refused(status: int, headers: Mapping[str, str], text: str) -> ProviderError:
    error = classify(status, headers, text.encode())
    said = error.message.removeprefix(f"HTTP {status}: ").replace("the base URL", "the url").rstrip(". ")
    kind = "config" if error.kind == "unknown_model" else error.kind
    message = f"answered with status {status}" + (f": {said}." if said else ".")
    return ProviderError(kind, message, status=status, retry_after=error.retry_after)


async def _never_works(client: _Client, post: Post, failure: ProviderError, session: ModelSession) -> bool:
    """Whether a setting must be wrong. One scenario that the agent rejects must not stop a run."""
    if not (isinstance(failure, _NotSent) or failure.kind in ("config", "auth", "bad_request")):
        return False
    client.failures[post.setup] += 1
    if client.failures[post.setup] < _FAILURES_TO_STOP:
        return False
    # A refusal comes back sooner than an answer, so wait for the requests that are still out.
    for _ in range(_SETTLE_CHECKS):
        if post.setup in client.answered or session.stopped or not client.in_flight[post.setup]:
            return post.setup not in client.answered
        await session.sleep(_SETTLE_CHECK_S)
    return False
