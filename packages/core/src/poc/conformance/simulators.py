"""Checks of a simulator's rules: episodes end, rewards are finite, and the rules are deterministic."""

from __future__ import annotations

import json
import math
import traceback
from contextlib import ExitStack

from pydantic import BaseModel

from poc.conformance import seats
from poc.conformance.checks import Failed, located
from poc.conformance.cross_process import compare_processes
from poc.conformance.samples import STOCK_POLICIES, SimulatorCase, is_sampled, place, stable_record
from poc.conformance.values import difference, plain
from poc.episodes.create import replay
from poc.episodes.episode import Episode
from poc.errors import BadInput
from poc.game.episode_state import EpisodeState
from poc.game.record import Record
from poc.game.simulator import ROUNDING, SIMULATORS, AnySimulator, Outcome, Simulator
from poc.game.tools import WorldTool, description_of
from poc.plugins import manager
from poc.scenarios.files import check_scenarios

_DECLARED = ("id", "rules_version", "state_model", "view_model", "move_model", "seats", "return_bounds")


def declaration(case: SimulatorCase) -> None:
    """It declares its id, version, models, seats, bounds, stock policies and any tools."""
    simulator = case.simulator
    if missing := [name for name in (*_DECLARED, "policies") if not hasattr(simulator, name)]:
        raise Failed(f"{case.rules.__name__} does not set {', '.join(missing)}.")
    for name in ("id", "rules_version"):
        if not (isinstance(value := getattr(simulator, name), str) and value):
            raise Failed(f"{name} must be text that is not empty, not {value!r}. Put it in quotes.")
    if not issubclass(simulator.move_model, BaseModel):
        raise Failed("move_model must be a pydantic model.")
    if isinstance(simulator.seats, str) or not 0 < len(simulator.seats) == len(set(simulator.seats)):
        raise Failed(f"seats is {simulator.seats!r}. Give a tuple of distinct names, such as ('ceo',).")
    low, high = simulator.return_bounds
    if not -math.inf < low < high < math.inf:
        raise Failed(f"return_bounds is ({low}, {high}). Give the lowest and highest return, both finite.")
    if missing := [name for name in STOCK_POLICIES if name not in simulator.policies]:
        raise Failed(f"policies lacks {' and '.join(missing)}. Comparisons, audits and these checks play it.")
    for seat in simulator.seats:
        _declared_tools(simulator, seat)


def _declared_tools(simulator: AnySimulator, seat: str) -> None:
    tools = simulator.tools(seat)
    for tool in tools:
        if not (isinstance(tool, type) and issubclass(tool, WorldTool)):
            raise Failed(f"tools({seat!r}) lists {tool!r:.80}. List subclasses of poc.WorldTool.")
        if not description_of(tool):
            raise Failed(
                f"The tool {tool.__name__} has no docstring, which is all that a model is told of it."
            )
        is_action = tool.changes_world or tool.ends_turn
        if is_action and type(simulator).parse_with_tools is Simulator.parse_with_tools:
            raise Failed(f"The tool {tool.__name__} changes the world. Write parse_with_tools() for it.")
    if len({tool.tool_name() for tool in tools}) < len(tools):
        raise Failed(f"Two of tools({seat!r}) have the same name.")


def scenarios(case: SimulatorCase) -> None:
    """Its own scenarios are valid."""
    if not case.scenarios:
        raise Failed("scenarios() is empty. Return at least one, or leave the method out.")
    check_scenarios(case.simulator, case.scenarios, "scenarios()")


def termination(case: SimulatorCase) -> str:
    """Episodes play to an end."""
    if isinstance(due := case.simulator.to_move(case.start(0).state), str):
        raise Failed(f"to_move() returned the string {due!r}. Return a tuple, such as ({due!r},).")
    try:
        episodes = case.finished
    except (KeyError, AttributeError, TypeError) as error:
        if traceback.extract_tb(error.__traceback__)[-1].name != EpisodeState.after.__name__:
            raise
        raise Failed(
            f"{located(error)}. step() must return poc.Transition(state, {{seat: {{term: value}}}}), "
            "with only the declared seats."
        ) from None
    return f"{len(episodes)} episodes, {sum(episode.turn for episode in episodes):,} turns"


def finite_rewards(case: SimulatorCase) -> None:
    """Returns and measures are finite, and returns stay within return_bounds."""
    low, high = case.simulator.return_bounds
    for episode in case.finished:
        for seat, total in episode.returns.items():
            outcome = episode.outcome(seat)
            if not isinstance(outcome, Outcome):
                raise Failed(f"outcome() must return a poc.Outcome, not {type(outcome).__name__}.")
            for name, value in [("return", total), *outcome.measures.items()]:
                if not math.isfinite(value):
                    raise Failed(
                        f"Seed {episode.seed}: the {name} of {seat} is {value}. Look for a division by zero, "
                        "an overflow or the mean of an empty list."
                    )
            if not low - ROUNDING <= total <= high + ROUNDING:
                raise Failed(
                    f"Seed {episode.seed}: {seat} got a return of {total:g}, outside return_bounds ({low:g}, "
                    f"{high:g}). They bound the sum over an episode, not one turn's reward."
                )


def step_leaves_input_alone(case: SimulatorCase) -> None:
    """Playing a turn does not change the state it started from, or the scenario."""
    for episode in case.sampled_turns():
        inputs = {"state": episode.state, "scenario": episode.scenario}
        before = plain(inputs)
        episode.fork().step(turns=1)
        for name, value in inputs.items():
            if found := difference(before[name], plain(value), name):
                raise Failed(
                    f"{place(episode)} changed its input. {found}. step() must build a new state: copy a "
                    "list or dict before changing it, or use tuples and attrs.evolve."
                )


def same_seed(case: SimulatorCase) -> None:
    """The same seed gives the same episode."""
    if found := case.replays_differ:
        raise Failed(
            f"Two plays differ at {found}. The rules or a policy use the random module, a clock or a uuid, "
            "or keep something outside the state. Draw from poc.Luck(state.seed, ...)."
        )


def same_seed_across_processes(case: SimulatorCase) -> None:
    """Two processes with different PYTHONHASHSEED play the same episodes."""
    case.require_same_seed()
    cause = "Something uses hash(), id() or the order of a set. Sort the set, or draw from poc.Luck."
    compare_processes(case.origin, "episode", cause)


def state_round_trip(case: SimulatorCase) -> None:
    """A state comes back from JSON as it was, so that a server can store it."""
    simulator = case.simulator
    cause = "Give each field of the state an exact type, such as tuple[int, ...] and not Any."
    for episode in case.sampled_turns():
        try:
            stored = json.dumps(episode.current.snapshot(simulator), allow_nan=False)
            restored = EpisodeState.restore(simulator, json.loads(stored))
        except (TypeError, ValueError) as error:
            reason = error.__cause__ or error
            raise Failed(f"{place(episode)}: the state does not survive JSON: {reason!r}. {cause}") from None
        if found := difference(plain(episode.state), plain(restored.state), "state"):
            raise Failed(f"{place(episode)}: the state came back changed. {found}. {cause}")


def record_round_trip(case: SimulatorCase) -> None:
    """A record read back from JSON replays to the same result."""
    with ExitStack() as stack:
        registered = SIMULATORS.registrations().get(case.rules.id)
        if not registered or registered.item is not case.rules:
            stack.enter_context(manager.using())
            SIMULATORS.register(case.rules, replace=True)
        for episode in case.finished:
            try:
                replay(Record.read(json.loads(episode.record().model_dump_json())))
            except (BadInput, ValueError) as error:
                raise Failed(
                    f"Seed {episode.seed}: {str(error).rstrip('.')}. Moves, options and event data must "
                    "survive JSON, and whatever step() needs from outside must come through sense()."
                ) from None


def fork_independence(case: SimulatorCase) -> None:
    """Playing forks and other episodes leaves an episode as it would have been."""
    for number in range(len(case.finished)):
        if found := _changed_by_forks(case, number):
            raise Failed(
                f"Seed {number} played differently after it was forked. {found}. One simulator serves many "
                "episodes, so keep no episode's data on self or in a global, and do not let step() change "
                "a list or dict that states share."
            )


def _changed_by_forks(case: SimulatorCase, number: int) -> str | None:
    alone = stable_record(case.finished[number])
    episode = case.start(number)
    while not episode.done and episode.turn < len(alone["turns"]):
        if not is_sampled(episode.turn):
            episode.step(turns=1)
            continue
        twin = episode.fork()
        twin.step(turns=1)
        _forked(episode, number + episode.turn + 1).step(turns=2)
        case.start(number + 1)
        episode.step(turns=1)
        if found := difference(plain(twin.state), plain(episode.state), "state"):
            return found
    return difference(alone, stable_record(episode), "episode")


def _forked(episode: Episode, seed: int) -> Episode:
    try:
        return episode.fork(seed=seed)
    except (TypeError, ValueError) as error:
        raise Failed(
            f"fork(seed=...) failed: {located(error)}. Make the state an attrs class with a seed field, "
            "or override reseed()."
        ) from None


GATES = (declaration, scenarios, termination)
CHECKS = (
    finite_rewards,
    step_leaves_input_alone,
    same_seed,
    same_seed_across_processes,
    state_round_trip,
    record_round_trip,
    fork_independence,
    *seats.CHECKS,
)
