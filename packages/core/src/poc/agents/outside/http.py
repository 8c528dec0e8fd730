"""The `http` engine, which posts each turn to an agent deployed as a web service."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from poc.agents.outside.conversation import TOOLS, Conversation, OutsideAgent
from poc.agents.outside.service import CONVERSATION_HEADER, checked_url, spellings, token_in
from poc.agents.registry import EngineSpec, ParamSpec
from poc.agents.replies import Unreadable, shown, telemetry
from poc.files.keys import keys_in_url

_NO_URL = "The http engine needs an address, as in http[url=http://localhost:9000/reply], or config=FILE."


class HttpEngine(OutsideAgent):
    """Posts the three arguments of `produce` and a conversation id, and expects `{"text", "meta"}`."""

    def __init__(
        self, url: str | None = None, token_env: str | None = None, tools: str | None = None
    ) -> None:
        super().__init__(tools)
        self.url = checked_url(url, _NO_URL)
        self._token = token_in(token_env)
        self._keys = spellings([self._token, *keys_in_url(self.url)])

    async def answer(self, conversation: Conversation) -> tuple[str, dict[str, Any]]:
        from poc.agents.outside.transport import Post, send

        body = conversation.prompt._asdict() | {"conversation_id": self.conversation_id}
        headers = {CONVERSATION_HEADER: self.conversation_id}
        headers |= {"authorization": f"Bearer {self._token}"} if self._token else {}
        post = Post(url=self.url, headers=headers, body=body, keys=self._keys, setup=self.url)
        return await send(post, _read)


def _read(body: Any) -> tuple[str, dict[str, Any]]:
    fields = body if isinstance(body, dict) else {}
    meta = fields.get("meta") or {}
    meta = meta if isinstance(meta, dict) else {"value": meta}
    meta = {name: fields[name] for name in ("tool_calls", "usage") if fields.get(name)} | meta
    is_reply = "text" in fields or meta.get("tool_calls")
    if not (is_reply and isinstance(fields.get("text"), str | None)):
        raise Unreadable(
            f'It must answer with JSON such as {{"text": "..."}}, not {shown(body)}. '
            "For another shape, use http[config=FILE]."
        )
    # `meta` is the agent's own, so whatever else it calls tool_calls is kept as it is.
    with suppress(Unreadable):
        meta |= telemetry(meta)
    return fields.get("text") or "", meta


def _build(
    url: str | None = None,
    token_env: str | None = None,
    config: str | None = None,
    tools: str | None = None,
    **_: Any,
) -> Any:
    if not config:
        return HttpEngine(url, token_env, tools)
    from poc.agents.outside.http_configured import ConfiguredHttpEngine

    return ConfiguredHttpEngine(config, url, token_env, tools)


SPEC = EngineSpec(
    "http",
    "Deployed agent",
    "Posts each turn to your own service, in any seat of any simulator.",
    requires=("url",),
    params=(
        ParamSpec("url", "URL", "string", help="Where each turn is posted."),
        ParamSpec("token_env", "Token variable", "string", help="The variable that holds a bearer token."),
        ParamSpec("config", "Config file", "string", help="A TOML or JSON file that describes your own API."),
        TOOLS,
    ),
    factory=_build,
)
