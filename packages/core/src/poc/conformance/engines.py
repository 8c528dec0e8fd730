"""Checks of an engine, which plays a few episodes in a simulator's first seat."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import attrs

from poc import providers
from poc.agents.arms import Arm, resolve_arm
from poc.agents.exchanges import show, watching
from poc.agents.memory import Memory, owner_of
from poc.agents.outside.conversation import Conversation, OutsideAgent
from poc.agents.own_usage import read_usage
from poc.agents.registry import EngineSpec
from poc.agents.timeouts import OutOfTime, guarded, in_thread
from poc.agents.tools.recorded import unmapped_warnings
from poc.conformance.checks import Check, Failed, Skipped, Warned, located, require_json
from poc.conformance.cross_process import compare_processes
from poc.conformance.samples import MAX_TURNS, MOVE_TIMEOUT_S, SimulatorCase
from poc.conformance.values import difference
from poc.episodes.episode import Episode
from poc.errors import PlayerFailed
from poc.game.episode_state import SAVED_STATE
from poc.sync import wait_for

EPISODES = 4
_META_TURNS = 12


@attrs.define(slots=False)
class EngineCase(SimulatorCase):
    """An engine to check, with the simulator that it plays."""

    spec: EngineSpec | None = None
    called_model: bool = False
    exchanges: dict[Check, list[dict[str, Any]]] = attrs.field(factory=dict)
    """What to show with a check's finding."""

    @cached_property
    def seated(self) -> Arm:
        return resolve_arm(self.arm, self.simulator, self.simulator.seats[0])

    @cached_property
    def first_reply(self) -> Any:
        seat = self.simulator.seats[0]
        episode = self.start(0)
        while not episode.done and seat not in self.simulator.to_move(episode.state):
            episode.step(turns=1)
        return next(self.replies([episode]))

    def replies(self, sampled_turns: Iterable[Episode]) -> Iterator[Any]:
        """One engine's raw replies in these episodes, before a run would coerce them to `(text, meta)`."""
        seat = self.simulator.seats[0]
        engine = self.seated.build() if self.seated.build else self.seated.engine
        assert engine is not None

        async def ask(episode: Episode) -> Any:
            reply = await in_thread(engine.produce, *episode.prompt(seat))
            return await reply if inspect.isawaitable(reply) else reply

        for episode in sampled_turns:
            if seat in self.simulator.to_move(episode.state):
                yield wait_for(guarded(ask(episode), MOVE_TIMEOUT_S))


def builds(case: EngineCase) -> None:
    """It can be built, and produce() takes three arguments."""
    engine = case.seated.engine
    assert engine is not None
    try:
        inspect.signature(engine.produce).bind({}, [], "")
    except TypeError as error:
        raise Failed(
            f"produce() cannot be called: {error}. Write produce(self, opp_meta, dialog_history, "
            'business_rules="").'
        ) from None


def reply(case: EngineCase) -> None:
    """produce() returns text and a dict."""
    try:
        given = case.first_reply
    except OutOfTime:
        raise Failed(f"produce() gave no reply within {MOVE_TIMEOUT_S:g} s.") from None
    match given:
        case (str(), dict()):
            return
    raise Failed(f"produce() returned {given!r:.80}. It must return (text, meta), such as ('Hello', {{}}).")


def plays(case: EngineCase) -> str:
    """It plays whole episodes with legal moves."""
    try:
        with providers.recording() as calls:
            episodes = case.finished
    except PlayerFailed as failure:
        _explain_forfeit(case, failure, "business_rules says how to write one.")
        raise
    case.called_model = bool(calls)
    return f"{len(episodes)} episodes of {case.rules.id}"


def _explain_forfeit(case: EngineCase, failure: PlayerFailed, advice: str) -> None:
    if rejected := failure.note.get("rejected") if failure.kind == "forfeit" else None:
        assert isinstance(rejected, list)
        raise Failed(
            f"Its reply {rejected[-1]['text']!r:.120} is not a legal move in {case.rules.id}: "
            f"{failure.message} {advice}".strip()
        ) from None


def two_turns(case: EngineCase) -> None:
    """It answers two turns."""
    seat, engine = case.simulator.seats[0], case.seated.engine
    notes, advice = list[dict[str, Any]](), [*case.seated.warnings]
    with watching() as case.exchanges[two_turns]:
        for episode in map(case.start, range(EPISODES)):
            while len(notes) < 2 and not episode.done and episode.turn < MAX_TURNS:
                if seat not in case.simulator.to_move(episode.state):
                    episode.step(turns=1)
                    continue
                if isinstance(engine, OutsideAgent) and not notes:
                    advice = engine.advice(Conversation(episode.prompt(seat)))
                notes.append(_shown_turn(case, episode, len(notes) + 1, advice))
    if isinstance(engine, OutsideAgent) and not all(n.get("calls") or read_usage(n["meta"]) for n in notes):
        advice.append("It reports no usage (input and output tokens, or a cost), so totals will be partial.")
    if case.simulator.tools(seat):
        advice += unmapped_warnings(notes, "It")
    if advice:
        raise Warned(*advice)


def _shown_turn(case: EngineCase, episode: Episode, number: int, advice: list[str]) -> dict[str, Any]:
    """Play the engine's turn, and return its notes."""
    seat = case.simulator.seats[0]
    show("turn", number)
    if not isinstance(case.seated.engine, OutsideAgent):
        show("sent", episode.prompt(seat)._asdict())
    try:
        (turn,) = episode.step(turns=1).turns()
    except PlayerFailed as failure:
        _explain_forfeit(case, failure, " ".join(advice))
        cause = failure.__cause__
        raise Failed(located(cause) if cause and failure.kind == "crash" else failure.message) from None
    note = turn.notes[seat]
    show("read as", {"move": turn.said[seat], **note["meta"]})
    return note


def saved_state(case: EngineCase) -> str | None:
    """Its own state, if it saves any, can be stored and restored."""
    engine, seat = case.seated.engine, case.simulator.seats[0]
    has = [name for name in ("get_state", "set_state") if hasattr(owner_of(engine), name)]
    if len(has) == 1:
        raise Warned(f"It has only {has[0]}(). Forks and restarts need both get_state() and set_state().")
    if not has:
        return "it saves none, so a restart rebuilds it from the conversation"
    turns = max(case.finished, key=lambda episode: episode.turn).record().turns
    for saved in [turn.notes[seat][SAVED_STATE] for turn in turns if seat in turn.notes][:_META_TURNS]:
        if "problem" in saved:
            raise Failed(saved["problem"])
        fresh, memory = case.seated.build() if case.seated.build else engine, Memory()
        wait_for(memory.restore(fresh, saved))
        if found := difference(saved["state"], wait_for(memory.save(fresh)).get("state"), "state"):
            raise Failed(f"get_state() does not return what set_state() was given: {found}.")
    return None


def meta_is_json(case: EngineCase) -> None:
    """Its meta can be stored as it is."""
    longest = max(case.finished, key=lambda episode: episode.turn)
    sampled_turns = (longest.fork(turn=turn) for turn in range(min(longest.turn, _META_TURNS)))
    replies = [case.first_reply, *case.replies(sampled_turns)]
    metas = [reply[1] for reply in replies if isinstance(reply, tuple | list)]
    require_json(metas, "Results would hold only its text or null. Keep meta to JSON values.")


def parameters(case: EngineCase) -> str | None:
    """It can be built with each declared choice of each parameter."""
    spec = case.spec
    if not spec or not spec.params:
        return "it declares none"
    for param in spec.params:
        if param.choices and param.default is not None and param.default not in param.choices:
            raise Failed(f"The default of {param.name}, {param.default!r}, is not among its choices.")
        for value in (False, True) if param.type == "bool" else param.choices:
            try:
                spec.create(**{**case.seated.params, param.name: value})
            except Exception as error:
                raise Failed(f"With {param.name}={value}: {located(error)}") from error
    return None


def same_seed(case: EngineCase) -> None:
    """The same situation gets the same move."""
    _skip_if_external(case)
    if found := case.replays_differ:
        raise Failed(
            f"Two plays differ at {found}. It uses the random module or a clock, or remembers earlier "
            "episodes in a class attribute or a global. If it asks a service, say so in EngineSpec.requires."
        )


def same_seed_across_processes(case: EngineCase) -> None:
    """Two processes with different PYTHONHASHSEED get the same moves."""
    _skip_if_external(case)
    case.require_same_seed()
    compare_processes(case.origin, "episode", "It uses hash(), id() or the order of a set. Sort the set.")


def _skip_if_external(case: EngineCase) -> None:
    if case.called_model or (case.spec and case.spec.requires):
        raise Skipped("It asks a model or a service, whose answers may vary.")


GATES = (builds, reply, plays)
CHECKS = (two_turns, meta_is_json, saved_state, parameters, same_seed, same_seed_across_processes)
OUTSIDE_GATES = (builds, two_turns)
"""All that is asked of an outside agent, whose every turn may cost money."""
