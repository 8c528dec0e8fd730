"""A prompt as the chat messages that an outside agent gets, and the base class of those agents."""

from __future__ import annotations

import uuid
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import attrs

from poc.agents.engine import CORRECTION
from poc.agents.llm import chat_messages
from poc.game.simulator import Prompt

Message = dict[str, str]

_YOUR_TURN = "(It is your turn.)"


@attrs.frozen(slots=False)
class Conversation:
    """What an agent may be told on one turn. `rejected` is its last reply, in case it is asked again."""

    prompt: Prompt
    rejected: str = ""

    @property
    def correction(self) -> str:
        """Why the last reply was not accepted. Empty on the first try."""
        _, mark, reason = self.prompt.business_rules.rpartition(CORRECTION)
        return (mark + reason).strip() if mark else ""

    @cached_property
    def messages(self) -> list[Message]:
        """Everything said so far, with the agent as `assistant`. The last message is always the `user`'s."""
        dialog = self.prompt.dialog_history
        several = len({line["role"] for line in dialog} - {"agent"}) > 1
        lines = [
            ("assistant", line["text"])
            if line["role"] == "agent"
            else ("user", f"{line['role']}: {line['text']}" if several else line["text"])
            for line in dialog
        ]
        if not lines or lines[-1][0] == "assistant":
            lines.append(("user", _YOUR_TURN))
        if self.correction:
            lines += [("assistant", self.rejected)] if self.rejected.strip() else []
            lines.append(("user", self.correction))
        return _alternating(lines)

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


def _alternating(lines: Iterable[tuple[str, str]]) -> list[Message]:
    """Join the lines that one role says in a row, since many chat templates refuse those."""
    messages: list[Message] = []
    for role, text in lines:
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += f"\n{text}"
        else:
            messages.append({"role": role, "content": text})
    return messages


class OutsideAgent:
    """Base class of an engine that passes the conversation on, under an id unique to the episode."""

    def __init__(self) -> None:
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
        return self._last_text, meta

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
