"""The `http` engine, which posts each turn to an agent deployed as a web service."""

from __future__ import annotations

import json
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from poc.agents.registry import EngineSpec, ParamSpec
from poc.errors import BadInput, PocError
from poc.settings import env_value

if TYPE_CHECKING:
    from ssl import SSLContext

MAX_REPLY_BYTES = 2**20
_CONNECT_TIMEOUT_S = 10


class AgentError(PocError):
    """The deployed agent gave no usable answer."""


class HttpEngine:
    """Posts the three arguments of `produce` as one JSON object, and expects `{"text": ..., "meta": ...}`.

    A request is never sent twice, since the agent may keep state.
    """

    def __init__(self, url: str | None = None, token_env: str | None = None) -> None:
        self.url = _checked(url or "")
        token = env_value(token_env) if token_env else None
        if token_env and not (token and token.isascii() and token.isprintable()):
            raise BadInput("The variable that token_env names must be set, to a token of one line.")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def produce(
        self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]], business_rules: str = ""
    ) -> tuple[str, dict[str, Any]]:
        body = {"opp_meta": opp_meta, "dialog_history": dialog_history, "business_rules": business_rules}
        content = await self._post(body)
        try:
            reply = json.loads(content)
            return reply["text"], reply.get("meta") or {}
        except (ValueError, TypeError, KeyError):
            raise AgentError(f'{self.url} must answer with JSON such as {{"text": "..."}}.') from None

    async def _post(self, body: dict[str, Any]) -> bytes:
        import httpx2

        # The turn's own timeout bounds the wait for an answer.
        timeout = httpx2.Timeout(None, connect=_CONNECT_TIMEOUT_S)
        content = b""
        try:
            async with (
                httpx2.AsyncClient(verify=_certificates(), timeout=timeout) as client,
                client.stream("POST", self.url, json=body, headers=self._headers) as response,
            ):
                if not response.is_success:
                    raise AgentError(f"{self.url} answered with status {response.status_code}.")
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise AgentError(f"{self.url} answered with more than the limit of 1 MiB.")
        except httpx2.HTTPError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise AgentError(f"{self.url} could not be reached: {cause}.") from None
        return content


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise BadInput("The http engine needs an address, as in http[url=http://localhost:9000/reply].")
    if "@" in parts.netloc:
        raise BadInput("The url is stored in results, so it must hold no password. Use token_env=VARIABLE.")
    return url


@cache
def _certificates() -> SSLContext:
    """The shared SSL context. Loading certificates takes longer than most requests."""
    import httpx2

    return httpx2.create_ssl_context()


SPEC = EngineSpec(
    "http",
    "Deployed agent",
    "Posts each turn to your own service, in any seat of any simulator.",
    requires=("url",),
    params=(
        ParamSpec("url", "URL", "string", help="Where each turn is posted."),
        ParamSpec("token_env", "Token variable", "string", help="The variable that holds a bearer token."),
    ),
    factory=lambda url=None, token_env=None, **_: HttpEngine(url, token_env),
)
