"""The engine of `http[config=FILE]`, which speaks an agent's own API."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from poc.agents.memory import CannotContinue
from poc.agents.outside.conversation import Conversation, OutsideAgent
from poc.agents.outside.http_config import HttpConfig
from poc.agents.outside.service import CONVERSATION_HEADER, checked_url, refuse_key_in, spellings, token_in
from poc.agents.outside.template import Filler, slots
from poc.agents.outside.transport import Post, require_listening, send
from poc.agents.replies import Reply, Unreadable, found_at, shown, telemetry, text_of
from poc.agents.tools.mapping import ToolMap
from poc.errors import BadInput, describe_invalid
from poc.files.json_values import digest, strict_json
from poc.files.keys import keys_in_url, may_hold_key
from poc.files.load import read_data
from poc.settings import env_value

_NEW_SESSION = "Fork from before its first move, or seat another player."


class ConfiguredHttpEngine(OutsideAgent):
    """Fills the config's request on each turn. `url`, `token_env` and `tools` outrank the file's."""

    def __init__(
        self, config: str, url: str | None = None, token_env: str | None = None, tools: str | None = None
    ) -> None:
        super().__init__(tools)
        self._config = _read_config(Path(config).expanduser(), url and refuse_key_in(url))
        if self._config.tools and not tools:
            self.world_tools = ToolMap(tools=self._config.tools)
        if self.world_tools and not self._config.reply.tool_calls:
            raise BadInput(f"{config}: tools are mapped but never read. Give their path as reply.tool_calls.")
        self._variables = {
            name: _variable(name, config) for name in slots(self._config.templates, "variable")
        }
        self._token = token_in(token_env)
        self._keys = spellings([self._token, *_secrets(self._config, self._variables)])
        sample = Filler({"conversation_id": "id", "session_id": "id"}, self._variables)
        needs = "must be an address such as http://localhost:9000/reply."
        self._url = checked_url(sample.url(self._config.url or ""), f"{config}: url {needs}")
        if self._config.start:
            checked_url(sample.url(self._config.start.url), f"{config}: start.url {needs}")
        self._address = digest(self._url.partition("?")[0])
        self.fingerprint = {"address": self._address}
        self._setup = digest([self._url, self._config.model_dump()])
        self._session_id: str | int | None = None
        self._turn = 0
        self._answers: dict[int, tuple[str, Reply]] = {}
        """What a remote session was told and answered on each turn, for a step that is played again."""

    async def answer(self, conversation: Conversation) -> Reply:
        told = digest(strict_json([conversation.messages, conversation.context]))
        if self._turn in self._answers:
            heard, reply = self._answers[self._turn]
            if heard != told:
                raise CannotContinue(
                    "The agent's remote session has already heard turns of a step that failed, and cannot go "
                    f"back. Play the same moves again. Otherwise: {_NEW_SESSION}"
                )
        else:
            if self._config.start and not self._turn:
                start = self._config.start
                await self._post(start.url, start.request, conversation, self._read_start)
            read = partial(self._read, last_try=bool(conversation.correction))
            reply = await self._post(self._config.url or "", self._config.request, conversation, read)
            if self._config.is_session:
                self._answers[self._turn] = told, reply
        self._turn += 1
        return copy.deepcopy(reply)

    async def check_reachable(self) -> None:
        await require_listening(self._url)

    def advice(self, conversation: Conversation) -> list[str]:
        found, used = [], slots(self._config.templates, "value")
        if (earlier := len(conversation.messages) - 1) and not self._config.sends_opening:
            found.append(
                f"The scenario opens with {earlier} earlier messages, which {{{{message}}}} leaves out. "
                "Use {{transcript}} or {{messages}} to send them with the first turn."
            )
        if not used & {"context", "business_rules"}:
            found.append("It is not told the scenario's terms or rules. Put {{context}} in the request.")
        if self._config.send == "new" and not used & {"conversation_id", "session_id"}:
            found.append(
                f"Only the {CONVERSATION_HEADER} header tells its conversations apart. If the agent does not "
                "read that, put {{conversation_id}} in the request."
            )
        return found

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {"session_id": self._session_id, "turn": self._turn, "at": self._address}

    def set_state(self, state: Mapping[str, Any]) -> None:
        if state["at"] != self._address:
            # Another agent had this seat, and its session means nothing to this one.
            state = {"conversation_id": None, "session_id": None, "turn": 0}
        if state["conversation_id"] != self._id:
            self._answers = {}
        super().set_state(state)
        self._session_id, self._turn = state["session_id"], state["turn"]

    def on_fork(self) -> None:
        if self._config.is_session and self._turn:
            raise CannotContinue(
                "This agent keeps the conversation in a remote session, which a fork or a replay can neither "
                f"copy nor rewind. {_NEW_SESSION}"
            )
        super().on_fork()
        self._turn = 0

    async def _post(
        self, url: str, request: Any, conversation: Conversation, read: Callable[[Any], Reply]
    ) -> Reply:
        fill = Filler(self._values(conversation), self._variables)
        headers = {CONVERSATION_HEADER: self.conversation_id} | fill.headers(self._config.headers)
        headers |= {"authorization": f"Bearer {self._token}"} if self._token else {}
        setup = f"{self._setup} {url}"
        return await send(
            Post(url=fill.url(url), headers=headers, body=fill.json(request), keys=self._keys, setup=setup),
            read,
        )

    def _values(self, conversation: Conversation) -> dict[str, Any]:
        only_new = self._config.send == "new" and self._turn
        messages = [conversation.newest] if only_new else conversation.messages
        lines = [f"{message['role']}: {message['content']}" for message in messages]
        return conversation.prompt._asdict() | {
            "messages": messages,
            "message": conversation.newest["content"],
            "transcript": "\n".join(lines) if len(lines) > 1 else messages[0]["content"],
            "context": conversation.context,
            "conversation_id": self.conversation_id,
            "session_id": self._session_id,
        }

    def _read_start(self, body: Any) -> Reply:
        assert self._config.start
        self._read_session_id("start", self._config.start.session_id, body)
        return "started", {}

    def _read(self, body: Any, last_try: bool) -> Reply:
        paths = self._config.reply
        text, calls, usage = (found_at(path, body) for path in (paths.text, paths.tool_calls, paths.usage))
        meta = telemetry({"model": self._config.model, "tool_calls": calls, "usage": usage})
        # A reply of tool calls may lack the field. If the next does too, a wrong path must not be a forfeit.
        is_absent = text is None and found_at(paths.text, _without_nulls(body)) is None
        if is_absent and (last_try or "tool_calls" not in meta):
            raise Unreadable(f"There is nothing at reply.text = {paths.text!r} in {shown(body)}")
        self._read_session_id("reply", paths.session_id, body)
        return text_of(text), meta

    def _read_session_id(self, table: str, path: str | None, body: Any) -> None:
        found = found_at(path, body)
        if isinstance(found, str | int) and str(found).isprintable() and str(found).strip(". "):
            self._session_id = found
        elif path and self._session_id is None:
            raise Unreadable(f"There is no id at {table}.session_id = {path!r} in {shown(body)}")


def _without_nulls(value: Any) -> Any:
    """A path gives None both for a null and for a missing field. This tells the two apart."""
    if isinstance(value, dict):
        return {name: _without_nulls(part) for name, part in value.items()}
    return list(map(_without_nulls, value)) if isinstance(value, list) else "" if value is None else value


def _read_config(path: Path, url: str | None) -> HttpConfig:
    if path.suffix.lower() in (".yaml", ".yml"):
        raise BadInput(f"{path}: write the config as TOML or JSON, not as YAML.")
    data = read_data(path)
    try:
        return HttpConfig.model_validate(data | {"url": url} if url and isinstance(data, dict) else data)
    except ValidationError as error:
        raise BadInput(f"{path}: {describe_invalid(error).rstrip('.')}.") from None


def _variable(name: str, file: str) -> str:
    value = env_value(name)
    if not (value and value.isprintable()):
        raise BadInput(f"{file} uses ${{{name}}}. Set that environment variable, to a value of one line.")
    return value


def _secrets(config: HttpConfig, variables: Mapping[str, str]) -> list[str]:
    """Whatever comes from the environment, except an address, and any key that is written in the file."""
    in_headers = slots(config.headers, "variable")
    written = [
        value
        for name, value in config.headers.items()
        if may_hold_key(name) and not (slots(value, "variable") or slots(value, "value"))
    ]
    urls = (config.url or "", config.start.url if config.start else "")
    written += [key for url in urls for key in keys_in_url(url)]
    return written + [
        value
        for name, value in variables.items()
        if name in in_headers or may_hold_key(name) or not value.startswith(("http://", "https://"))
    ]
