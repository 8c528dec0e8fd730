"""The file of `http[config=FILE]`: how to call an agent's own API, and where things are in its reply."""

from __future__ import annotations

import re
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from poc.agents.outside.template import JSON_VALUES, SLOT, TEXT_VALUES, slots, strings
from poc.agents.replies import JsonPath
from poc.agents.tools.mapping import ToolTable
from poc.errors import Unknown
from poc.files.load import Content

CONFIG_FORMAT = 1
_IDS = {"conversation_id", "session_id"}
_WHOLE_CONVERSATION = {"messages", "transcript", "dialog_history"}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class ReplyPaths(Content):
    text: JsonPath = "text"
    tool_calls: JsonPath | None = None
    usage: JsonPath | None = None
    session_id: JsonPath | None = None


class Start(Content):
    """A request that opens a session, sent before the first turn."""

    url: str
    request: JsonValue = Field(default_factory=dict)
    session_id: JsonPath | None = None


class HttpConfig(Content):
    format_version: int = Field(CONFIG_FORMAT, ge=1)
    url: str | None = None
    model: str | None = None
    """The name under which the agent's usage is priced."""
    send: Literal["all", "new"] = "all"
    headers: dict[str, str] = Field(default_factory=dict)
    request: JsonValue
    reply: ReplyPaths = ReplyPaths()
    start: Start | None = None
    tools: ToolTable | None = None

    @property
    def templates(self) -> list[Any]:
        start = [self.start.url, self.start.request] if self.start else []
        return [self.url, self.headers, self.request, *start]

    @property
    def is_session(self) -> bool:
        """Whether the server remembers the conversation, so that a request alone cannot continue it."""
        return self.send == "new" or "session_id" in slots(self.templates, "value")

    @property
    def sends_opening(self) -> bool:
        """Whether the agent is told what was said before its first turn."""
        return bool(slots(self.templates, "value") & _WHOLE_CONVERSATION)

    @field_validator("headers")
    @classmethod
    def _are_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not (_HEADER_NAME.fullmatch(name) and value.isprintable()):
                raise ValueError(f"{name!r} needs a name without spaces or colons, and a value of one line")
            if re.search(r"\$[A-Z_]{3}", value):
                raise ValueError(f"{name} names a variable without braces. Write it as ${{NAME}}")
        return headers

    @model_validator(mode="after")
    def _has_known_slots(self) -> Self:
        for name in sorted(slots(self.templates, "value") - {*TEXT_VALUES, *JSON_VALUES}):
            hint = " Write an environment variable as ${NAME}." if name[-1:].isupper() else ""
            raise ValueError(f"{Unknown.among('value', name, TEXT_VALUES + JSON_VALUES)}{hint}")
        for name in sorted(slots([self.url, self.headers, self.start and self.start.url], "value") - _IDS):
            raise ValueError(f"{{{{{name}}}}} belongs in the request. A url or a header takes only an id")
        if isinstance(self.request, str) and not SLOT.fullmatch(self.request):
            raise ValueError(
                "request must be a table, such as { input = '{{message}}' }, and not JSON in a string"
            )
        for text in strings(self.templates):
            for name in sorted(slots(text, "value") & {*JSON_VALUES}) if not SLOT.fullmatch(text) else ():
                raise ValueError(f"{{{{{name}}}}} is not text, so it must be all that its string holds")
        return self

    @model_validator(mode="after")
    def _can_converse(self) -> Self:
        used, started = slots(self.templates, "value"), self.start and self.start.session_id
        if not slots(self.request, "value") & {"message", *_WHOLE_CONVERSATION}:
            raise ValueError("request sends nothing that was said. Put {{messages}} or {{message}} in it")
        if self.send == "all" and not slots(self.request, "value") & _WHOLE_CONVERSATION:
            raise ValueError('{{message}} is only the newest turn. Set send = "new", or use {{messages}}')
        if "session_id" in used and not (started or self.reply.session_id):
            raise ValueError(
                "{{session_id}} needs reply.session_id or start.session_id, the path where the server gives "
                "it. To choose the id here, use {{conversation_id}}"
            )
        if "session_id" not in used and (started or self.reply.session_id):
            raise ValueError("a session id is read but never sent back. Put {{session_id}} in the request")
        if "session_id" in slots(self.url, "value") and not started:
            raise ValueError("the first turn has no {{session_id}} for the url. Get one with a start table")
        return self
