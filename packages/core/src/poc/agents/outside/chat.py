"""The `chat` engine: an agent behind an OpenAI-compatible chat completions endpoint."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

from poc.agents.outside.conversation import TOOLS, Conversation, OutsideAgent
from poc.agents.outside.service import CONVERSATION_HEADER, checked_url, spellings, token_in
from poc.agents.registry import EngineSpec, ParamSpec
from poc.agents.replies import Unreadable, shown, telemetry, text_of, unanswered
from poc.providers import ProviderError
from poc.providers.finishes import finish_of
from poc.providers.thinking import without_thinking

_PATH = "/chat/completions"
_NO_URL = "The chat engine needs an address, as in chat[url=http://localhost:9000/v1,model=my-agent]."

_UNFINISHED = {"truncated": "truncated", "refusal": "refusal", "aborted": "aborted"}
"""The error for each way of not finishing. Any other is a malformed reply."""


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
        address = urlsplit(checked_url(url, _NO_URL))
        self.url = address._replace(path=address.path.rstrip("/").removesuffix(_PATH) + _PATH).geturl()
        self.model = model
        self.context = context
        self._token = token_in(token_env)

    async def answer(self, conversation: Conversation) -> tuple[str, dict[str, Any]]:
        from poc.agents.outside.transport import Post, send

        system = [{"role": "system", "content": conversation.context}] if self.context else []
        body = ({"model": self.model} if self.model else {}) | {
            "messages": [*system, *conversation.with_tools]
        }
        headers = {CONVERSATION_HEADER: self.conversation_id}
        headers |= {"authorization": f"Bearer {self._token}"} if self._token else {}
        post = Post(
            url=self.url,
            headers=headers,
            body=body | {"stream": False},
            keys=spellings([self._token]),
            setup=f"{self.url} {self.model} {self.context}",
            repeatable=True,
        )
        return await send(post, self._read)

    async def check_reachable(self) -> None:
        from poc.agents.outside.transport import require_listening

        await require_listening(self.url)

    def advice(self, conversation: Conversation) -> list[str]:
        if self.context:
            return []
        return ["It is not told the scenario's facts, terms or rules. Add context=on to send them."]

    def _read(self, body: Any) -> tuple[str, dict[str, Any]]:
        match body:
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                finish = str(choice.get("finish_reason")).lower()
            case _:
                raise Unreadable(
                    f"It has no choices[0].message, so use http[config=FILE]. It is {shown(body)}"
                )
        if (meaning := finish_of(finish)[0]) != "stop":
            kind = _UNFINISHED.get(meaning, "malformed")
            raise ProviderError(kind, f"did not finish its reply (finish_reason {finish}).")
        content = message.get("content") or message.get("refusal")
        text = without_thinking(written := text_of(content))
        calls = message.get("tool_calls") or message.get("function_call")
        thought = written.strip() or message.get("reasoning_content") or message.get("reasoning")
        if thought and not (text or calls):
            raise ProviderError("malformed", "answered with thinking and nothing else.")
        model = self.model or body.get("model")
        return text, telemetry(
            {"model": model, "tool_calls": calls, "usage": body.get("usage")} | unanswered(message, text)
        )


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
