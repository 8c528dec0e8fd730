"""Converts an episode into the events that a match's WebSocket sends."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from poc import PlayerFailed, PocError, Turn
from poc.agents import calls_in, describe_call
from poc_sales.customer.recording import engagement
from poc_sales.engines.graph import bundled_graph
from poc_sales.http.explaining import ending_for, ending_of, reaction_to, reading_of
from poc_sales.http.shapes import Ending
from poc_sales.rules.view import AGENT, CUSTOMER
from poc_server import ServedEpisode, redacted

Event = dict[str, Any]

STOPPED = "stopped_by_user"
_REASONS = {
    "customer_won": "close_signal",
    "customer_lost": "customer_declined",
    "agent_refused": "agent_refused_to_continue",
    "max_turns_no_close": "timeout",
}
_FLAGS = {"customer_lost": "decline_detected", "agent_graceful_close": "farewell_detected"}


class Narrator:
    """Builds one side's events. Call `opening`, then `turn` for each turn. Any `meta` is accepted."""

    def __init__(self, side: str, episode: ServedEpisode) -> None:
        self.side = side
        self._seed = [event for event in episode.setup.opening if event.kind == "message"]
        self._max_turns = episode.setup.options["max_turns"]
        self._terms = episode.state.setting.terms
        self._turn = len(self._seed)
        self._phase: str | None = None
        self._branch: str | None = None
        self._score: float | None = None

    def opening(self) -> Iterator[list[Event]]:
        """The events of each recorded message."""
        for turn, line in enumerate(self._seed, 1):
            events = [self._event("{}_msg", turn=turn, role=line.seat, text=line.text, seed=True)]
            if line.seat == CUSTOMER:
                score = engagement(line.text)
                events.append(
                    self._event("{}_score", turn=turn, score=score, commitment=round(4 * score), seed=True)
                )
            yield events

    def turn(self, turn: Turn) -> list[Event]:
        self._turn += 1
        seat = AGENT if AGENT in turn.moves else CUSTOMER
        note, happened = turn.notes.get(seat, {}), {event.kind: event.data for event in turn.events}
        calls = [call.get("purpose") or seat for call in note.get("calls", ())]
        said = self._event("{}_msg", role=seat, text=turn.moves[seat]["text"], model_calls=calls)
        said["read"] = [remark.model_dump() for remark in reading_of(turn, self._terms)]
        if seat == CUSTOMER:
            score = happened["score"]
            self._score = score["score"]
            said["reaction"] = [remark.model_dump() for remark in reaction_to(score["reason"])]
            return [said | {"sim_mode": score["sim_mode"]}, self._event("{}_score", **score)]
        meta = note.get("meta", {})
        said |= {"voice": meta.get("voice"), "offer": happened.get("offer")}
        # This is the move that was made. `directive` has the one that was planned, before any check.
        move = meta.get("primary_strategy")
        said["move"] = move if isinstance(move, str) else None
        if used := calls_in(note):
            said["tool_calls"] = [describe_call(call) for call in used]
            said["findings"] = [
                event.text for event in turn.events if event.kind in ("misquote", "violation")
            ]
        queries = meta.get("knowledge_calls")
        said["knowledge_calls"] = queries if isinstance(queries, int) else 0
        if directive := _table(meta, "directive") or {k: meta[k] for k in ("primary_strategy",) if k in meta}:
            said["directive"] = directive
        return [*self._plan(meta), *self._checks(meta), said]

    def ending(self, episode: ServedEpisode) -> list[Event]:
        outcome = episode.outcomes[AGENT]
        flags = {_FLAGS[outcome.reason]: True} if outcome.reason in _FLAGS else {}
        events = [self._event("{}_msg_meta", end_reason=outcome.reason, **flags)]
        if outcome.won:
            events.append(self._event("won", score=1.0, commitment=5))
        more = {"deal": episode.state.deal, "margin_kept": episode.returns[AGENT]}
        return events + self._end(
            "won" if outcome.won else "lost", outcome.reason, ending_of(episode.state), **more
        )

    def stopped(self) -> list[Event]:
        return self._end("stopped", STOPPED)

    def failed(self, error: PocError) -> list[Event]:
        """The events for a failed turn. As in a benchmark, only the agent's forfeit counts as a loss."""
        if isinstance(error, PlayerFailed) and (error.seat, error.kind) == (AGENT, "forfeit"):
            return self._end("lost", "agent_empty")
        return [self._event("error", message=redacted(str(error))), *self._end("error", "error")]

    def _end(self, outcome: str, reason: str, ending: Ending | None = None, **more: Any) -> list[Event]:
        fields = {"outcome": outcome, "reason": _REASONS.get(reason, reason), "end_reason": reason}
        more["ending"] = (ending or ending_for(reason)).model_dump()
        return [self._event(name, **fields, **more, score=self._score) for name in ("end", "{}_complete")]

    def _plan(self, meta: Mapping[str, Any]) -> Iterator[Event]:
        """The `plan_*` events. The plan is the procedure graph, and its phases are the customer's states."""
        phase, move = meta.get("user_state"), meta.get("primary_strategy")
        if not isinstance(phase, str):
            return
        if self._phase is None:
            phases = list(bundled_graph().states)
            yield self._event(
                "plan_loaded",
                cluster_plan_id=meta.get("arm"),
                n_phases=len(phases),
                phases=phases,
                goal="Close within the discount cap.",
                time_budget_turns=self._max_turns,
            )
        step = {"from_phase": self._phase, "to_phase": phase, "reason": move}
        if phase != self._phase:
            yield self._event("plan_advanced", **step)
        if "precedents" in meta and move != self._branch:
            yield self._event("win_plan_advanced", **step, active_branch=move)
        self._phase, self._branch = phase, move

    def _checks(self, meta: Mapping[str, Any]) -> Iterator[Event]:
        if stages := _tables(meta, "stages"):
            yield self._event("stages", stages=stages)
        for fired in _tables(meta, "gates_fired"):
            yield self._event(
                "compliance_gate_fired",
                gate=fired.get("gate"),
                verdict="rejected",
                retry_attempt=fired.get("attempt"),
                reason=fired.get("reason", ""),
                outcome=meta.get("gates_final"),
            )
        for name, event in (
            ("retreat_passthrough", "retreat_passthrough"),
            ("escalation", "escalation_fired"),
        ):
            if fields := _table(meta, name):
                yield fields | self._event(event)
        if result := _table(meta, "decision_trace"):
            yield self._event("decision_trace_emitted", result=result)

    def _event(self, name: str, /, **fields: Any) -> Event:
        """An event of this side. `{}` in `name` stands for the side, as in `{}_msg` for `left_msg`."""
        return {"event": name.format(self.side), "side": self.side, "turn": self._turn, **fields}


def _table(meta: Mapping[str, Any], name: str) -> dict[str, Any]:
    return found if isinstance(found := meta.get(name), dict) else {}


def _tables(meta: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    found = meta.get(name)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []
