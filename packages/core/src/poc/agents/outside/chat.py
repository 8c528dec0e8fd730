"""The `chat` engine: an agent behind an OpenAI-compatible chat completions endpoint."""

from __future__ import annotations

from functools import partial
from typing import Any
from urllib.parse import urlsplit

from poc.agents.outside.completions import read_completion
from poc.agents.outside.conversation import TOOLS, Conversation, OutsideAgent
from poc.agents.outside.service import CONVERSATION_HEADER, checked_url, refuse_key_in, spellings, token_in
from poc.agents.registry import EngineSpec, ParamSpec

_PATH = "/chat/completions"
_NO_URL = "The chat engine needs an address, as in chat[url=http://localhost:9000/v1,model=my-agent]."


class ChatEngine(OutsideAgent):
    """Sends the conversation, and with `context` the scenario's facts and terms as a system message."""

    def __init__(
        self,
        url: str | None,
        model: str | None = None,
        token_env: str | None = None,
        context: bool = False,
        tools: str | None = None,
    ) -> None:
        super().__init__(tools)
        address = urlsplit(refuse_key_in(checked_url(url, _NO_URL)))
        self.url = address._replace(path=address.path.rstrip("/").removesuffix(_PATH) + _PATH).geturl()
        self.model = model
        self.context = context
        self._token = token_in(token_env)

    async def answer(self, conversation: Conversation) -> tuple[str, dict[str, Any]]:
        from poc.agents.outside.transport import Post, send
        from poc.providers.transport import key_headers

        system = [{"role": "system", "content": conversation.context}] if self.context else []
        body = ({"model": self.model} if self.model else {}) | {
            "messages": [*system, *conversation.with_tools]
        }
        headers = {CONVERSATION_HEADER: self.conversation_id} | key_headers(self.url, self._token)
        post = Post(
            url=self.url,
            headers=headers,
            body=body | {"stream": False},
            keys=spellings([self._token]),
            setup=f"{self.url} {self.model} {self.context}",
            repeatable=True,
        )
        return await send(
            post, partial(read_completion, after_calls=bool(conversation.exchange), model=self.model)
        )

    async def check_reachable(self) -> None:
        from poc.agents.outside.transport import require_listening

        await require_listening(self.url)

    def advice(self, conversation: Conversation) -> list[str]:
        if self.context:
            return []
        return ["It is not told the scenario's facts, terms or rules. Add context=on to send them."]


SPEC = EngineSpec(
    "chat",
    "Agent behind a chat API",
    "Sends the conversation to your own OpenAI-compatible endpoint, with no prompt of ours.",
    requires=("url",),
    params=(
        ParamSpec("url", "URL", "string", help="The base URL, such as http://localhost:9000/v1."),
        ParamSpec("model", "Model", "string", help="The name that the endpoint knows the agent by."),
        ParamSpec("token_env", "Token variable", "string", help="The variable that holds a bearer token."),
        ParamSpec("context", "Context", "bool", False, help="Also send the scenario's facts and terms."),
        TOOLS,
    ),
    factory=lambda url=None, model=None, token_env=None, context=False, tools=None, **_: ChatEngine(
        url, model, token_env, context, tools
    ),
)
