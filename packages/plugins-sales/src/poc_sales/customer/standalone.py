"""The customer on its own, for callers that run the conversation themselves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, cast

import attrs

from poc import BadInput, Luck
from poc_sales.customer.recording import replies
from poc_sales.fact_sheet import by_heading
from poc_sales.results import sim_mode
from poc_sales.rules.options import RULES
from poc_sales.rules.sensing import awaited
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.rules.state import SalesState, seed_messages_of
from poc_sales.rules.view import AGENT, CUSTOMER, Line, Message
from poc_sales.settings import SalesSettings

_NOT_ATTRIBUTES = frozenset({"id", "company", "anchors", "voice_profile"})


class CustomerSimulator:
    """Answers an agent as the customer of one recorded conversation would.

        customer = CustomerSimulator(opp_meta, scenario["seed_messages"])
        text, mode = await customer.reply(dialog_history, "I can do $3,200. Shall I renew it?", 2)

    It keeps nothing between calls: its state is rebuilt from `dialog_history`. `model` is `provider/model`;
    without one, the replies are rule-based. `reader` reads the messages, as the simulator's option does.
    """

    def __init__(
        self,
        opp_meta: Mapping[str, Any],
        full_history: Sequence[Mapping[str, Any]],
        *,
        model: str | None = None,
        seed: int = 0,
        reader: str = "words",
    ) -> None:
        self.opp_meta, self.full_history, self.seed = opp_meta, full_history, seed
        options = {**SalesSettings.read().simulator_options(), "customer": model or RULES, "reader": reader}
        if "_hard_customer" in opp_meta:
            options["hard_customer"] = bool(opp_meta["_hard_customer"])
        self._rules = SalesSimulator(**options)
        self._recording = _lines(full_history)

    async def reply(
        self, dialog_history: Sequence[Mapping[str, Any]], live_agent_msg: str, agent_turn_index: int = 0
    ) -> tuple[str, str]:
        """The reply and its mode. `agent_turn_index` counts the recording's agent messages from 0."""
        message = await self.decide(dialog_history, live_agent_msg, agent_turn_index)
        return message.text, sim_mode(self._rules.options, bool(self._reference(agent_turn_index)))

    async def decide(
        self, dialog_history: Sequence[Mapping[str, Any]], live_agent_msg: str, agent_turn_index: int = 0
    ) -> Message:
        """Like `reply`, but returns `text`, `decision` and `price`."""
        dialog = _lines(dialog_history)
        if dialog[-1:] != [Line(AGENT, live_agent_msg)]:
            dialog.append(Line(AGENT, live_agent_msg))
        state = await self._state_after(dialog)
        references = ("",) * state.turn + self._reference(agent_turn_index)
        state = attrs.evolve(state, setting=attrs.evolve(state.setting, references=references))
        view, luck = self._rules.view(state, CUSTOMER), Luck(self.seed, state.turn)
        said = self._rules.house_players()[CUSTOMER].play(view, luck)
        return cast(Message, await awaited(said))

    def _reference(self, agent_turn_index: int) -> tuple[str, ...]:
        turns = [at for at, line in enumerate(self._recording) if line.role == AGENT]
        if not (self._rules.options.uses_references and 0 <= agent_turn_index < len(turns)):
            return ()
        rest = self._recording[turns[agent_turn_index] :]
        # If the agent wrote again before any answer, the next reply belongs to a later turn.
        return replies(rest)[:1] if rest[1:2] and rest[1].role == CUSTOMER else ()

    async def _state_after(self, dialog: list[Line]) -> SalesState:
        """The state after `dialog`. What it shares with the recording is the opening; the rest is played."""
        shared = 0
        while (
            shared < min(len(dialog) - 1, len(self._recording)) and dialog[shared] == self._recording[shared]
        ):
            shared += 1
        if not shared:
            shared = next((at + 1 for at, line in enumerate(dialog) if line.role == CUSTOMER), 0)
        meta = self.opp_meta
        scenario = {
            "opp_id": str(meta.get("id") or "unknown"),
            "tenant": meta.get("company") or "the company",
            "attributes": {k: v for k, v in meta.items() if k not in _NOT_ATTRIBUTES and k[:1] != "_"},
            "anchors": meta.get("anchors") or meta.get("_anchors"),
            "voice_profile": meta.get("voice_profile"),
            "fact_sheet": by_heading(meta.get("_facts") or ()),
            "currency": (meta.get("_terms") or {}).get("currency"),
            "language": (meta.get("_terms") or {}).get("language"),
            "seed_dialog_cut_idx": shared,
            "seed_messages": seed_messages_of(dialog[:shared]),
        }
        state = self._rules.reset(scenario, self.seed)
        for line in dialog[shared:]:
            if line.role == AGENT:
                moves = {AGENT: Message.model_construct(text=line.text)}
                state = self._rules.step(state, moves, await awaited(self._rules.sense(state, moves))).state
            else:
                state = attrs.evolve(state, dialog=(*state.dialog, line), turn=state.turn + 1)
        return state


def _lines(messages: Sequence[Mapping[str, Any]]) -> list[Line]:
    lines = []
    for number, message in enumerate(messages, 1):
        speaker = str(message.get("role") or message.get("direction")).lower()
        if speaker not in (AGENT, CUSTOMER, "outbound", "inbound", "system"):
            raise BadInput(
                f"Message {number} needs a role (agent or customer) or a direction (outbound or inbound)."
            )
        if speaker != "system":
            lines.append(
                Line(AGENT if speaker in (AGENT, "outbound") else CUSTOMER, message.get("text") or "")
            )
    return lines
