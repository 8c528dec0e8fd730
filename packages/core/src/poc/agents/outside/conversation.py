"""A prompt as the chat messages that an outside agent gets, and the base class of those agents."""

from __future__ import annotations

import uuid
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from poc.agents.engine import CORRECTION
from poc.agents.llm import YOUR_TURN, alternating, chat_lines, chat_messages
from poc.agents.registry import ParamSpec
from poc.agents.replies import SENT_BACK, UNANSWERED, tool_calls_of
from poc.agents.tools.loop import run_tools
from poc.agents.tools.mapping import ToolMap
from poc.agents.tools.toolbox import Toolbox, ToolUser
from poc.game.simulator import Prompt
from poc.providers import Reply, ToolCall

Message = dict[str, str]

TOOLS = ParamSpec("tools", "Tools file", "string", help="A file that maps its tools to the world's.")


@attrs.frozen(slots=False)
class Conversation:
    """What an agent may be told on one turn. `rejected` is its last reply, in case it is asked again."""

    prompt: Prompt
    rejected: str = ""
    exchange: Sequence[dict[str, Any]] = ()
    """The calls that it has left to us on this turn, and their results."""

    @property
    def correction(self) -> str:
        """Why the last reply was not accepted. Empty on the first try."""
        _, mark, reason = self.prompt.business_rules.rpartition(CORRECTION)
        return (mark + reason).strip() if mark else ""

    @cached_property
    def messages(self) -> list[Message]:
        """Everything said so far, with the agent as `assistant`. The last message is always the `user`'s."""
        lines = chat_lines(self.prompt.dialog_history)
        if not lines or lines[-1][0] == "assistant":
            lines.append(("user", YOUR_TURN))
        if self.correction:
            lines += [("assistant", self.rejected)] if self.rejected.strip() else []
            lines.append(("user", self.correction))
        return alternating(lines)

    @property
    def with_tools(self) -> list[dict[str, Any]]:
        """The messages, followed by this turn's calls and results."""
        return [*self.messages, *self.exchange]

    @property
    def newest(self) -> Message:
        """What has been said since the agent last answered."""
        return {"role": "user", "content": self.correction} if self.correction else self.messages[-1]

    @property
    def context(self) -> str:
        """The scenario's rules, terms and facts, as text."""
        rules = self.prompt.business_rules
        rules = rules.rpartition(CORRECTION)[0] if self.correction else rules
        return chat_messages(Prompt(self.prompt.opp_meta, [], rules), "")[0]["content"].strip()


class OutsideAgent(ToolUser):
    """Base class of an engine that passes the conversation on, under an id unique to the episode."""

    def __init__(self, tools: object = None) -> None:
        self.world_tools = ToolMap.of(tools)
        self._id: str | None = None
        self._last_text = ""

    @property
    def conversation_id(self) -> str:
        # Made at first use, so that copies of an unused engine each get their own.
        self._id = self._id or str(uuid.uuid4())
        return self._id

    async def produce(
        self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]], business_rules: str = ""
    ) -> tuple[str, dict[str, Any]]:
        conversation = Conversation(Prompt(opp_meta, dialog_history, business_rules), self._last_text)
        self._last_text, meta = await self.answer(conversation)
        meta.pop(UNANSWERED, None)
        meta.pop(SENT_BACK, None)
        return self._last_text, meta

    async def produce_with(self, prompt: Prompt, toolbox: Toolbox) -> tuple[str, dict[str, Any]]:
        """With a mapping, an agent that waits for the results of its calls gets them, and is asked again."""
        if (mapping := toolbox.mapping) is None:
            return await self.produce(*prompt)
        metas: list[dict[str, Any]] = []

        async def ask(exchange: list[dict[str, Any]]) -> Reply:
            text, meta = await self.answer(Conversation(prompt, self._last_text, exchange))
            metas.append(meta)
            waiting, made = meta.pop(UNANSWERED, []), tool_calls_of(meta.pop("tool_calls", None))
            if text.strip() and not mapping.waits:
                waiting = []  # It may be reporting what it did, and asking again would make it act twice.
            toolbox.report(made[: len(made) - len(waiting)])
            calls = [
                ToolCall(call["name"], call["arguments"], given["id"], given.get("extra_content"))
                for given, call in zip(waiting, tool_calls_of(waiting), strict=True)
            ]
            return Reply(text=text, tool_calls=tuple(calls), thinking=meta.pop(SENT_BACK, {}))

        self._last_text = await run_tools(ask, toolbox)
        return self._last_text, _joined(metas)

    async def answer(self, conversation: Conversation) -> tuple[str, dict[str, Any]]:
        raise NotImplementedError

    async def check_reachable(self) -> None:
        """Raise `BadInput` if a run should not start. Nothing is sent to the agent."""

    def advice(self, conversation: Conversation) -> list[str]:
        """What `poc check` should warn of, given the first turn."""
        return []

    def get_state(self) -> dict[str, Any]:
        return {"conversation_id": self._id}

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._id = state["conversation_id"]

    def on_fork(self) -> None:
        """A fork is a new conversation, which the agent rebuilds from the messages."""
        self._id = None


def _joined(metas: list[dict[str, Any]]) -> dict[str, Any]:
    """The telemetry of a turn's last reply, with the usage of them all."""
    given = [meta.get("usage") for meta in metas]
    usage = [part for one in given for part in (one if isinstance(one, list) else [one])]
    return metas[-1] | ({"usage": usage} if len(metas) > 1 and any(usage) else {})
