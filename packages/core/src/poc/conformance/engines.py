"""Checks of an engine, which plays a few episodes in a simulator's first seat."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import attrs

from poc import providers
from poc.agents.arms import Arm, resolve_arm
from poc.agents.registry import EngineSpec
from poc.agents.timeouts import OutOfTime, guarded, in_thread
from poc.conformance.checks import Failed, Skipped, located, require_json
from poc.conformance.cross_process import compare_processes
from poc.conformance.samples import MOVE_TIMEOUT_S, SimulatorCase
from poc.episodes.episode import Episode
from poc.errors import PlayerFailed
from poc.sync import wait_for

EPISODES = 4
_META_TURNS = 12


@attrs.define(slots=False)
class EngineCase(SimulatorCase):
    """An engine to check, with the simulator that it plays."""

    spec: EngineSpec | None = None
    called_model: bool = False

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
        if rejected := failure.note.get("rejected") if failure.kind == "forfeit" else None:
            assert isinstance(rejected, list)
            raise Failed(
                f"Its reply {rejected[-1]['text']!r:.120} is not a legal move in {case.rules.id}: "
                f"{failure.message} business_rules says how to write one."
            ) from None
        raise
    case.called_model = bool(calls)
    return f"{len(episodes)} episodes of {case.rules.id}"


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
CHECKS = (meta_is_json, parameters, same_seed, same_seed_across_processes)
