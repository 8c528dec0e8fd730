"""The two kinds of player: a built-in policy, and an engine playing through the text layer."""

from __future__ import annotations

import copy
import inspect
import warnings
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Protocol, runtime_checkable

import attrs
from pydantic import BaseModel

from poc import providers
from poc.agents.engine import Engine
from poc.agents.timeouts import OutOfTime, guarded, in_thread
from poc.errors import BadInput, IllegalMove, PlayerFailed, describe
from poc.files.json_values import clean_text, strict_json
from poc.game.luck import Luck
from poc.game.moves import MAX_MOVE_CHARS, read_move
from poc.game.simulator import AnySimulator, Policy, Prompt
from poc.sync import wait_for

DEFAULT_TIMEOUT_S = 180.0
_MAX_MESSAGE_CHARS = 2000


class Situation(NamedTuple):
    """What a player is asked to decide on. Only a privileged policy is shown `state`."""

    simulator: AnySimulator
    state: Any
    seat: str
    seed: int
    turn: int


class Decision(NamedTuple):
    """A player's move, with telemetry."""

    move: BaseModel
    note: Mapping[str, Any] = {}


@runtime_checkable
class Player(Protocol):
    def decide(self, situation: Situation) -> Decision | Awaitable[Decision]:
        """Return a legal move, or an awaitable of one if it needs I/O. Raises only `PlayerFailed`."""
        ...


def decide_now(player: Player, situation: Situation) -> Decision:
    """The player's decision, waited for if it takes I/O."""
    decision = player.decide(situation)
    return decision if isinstance(decision, Decision) else wait_for(decision)


@attrs.frozen
class PolicyPlayer:
    policy: Policy
    name: str = "rules"
    timeout: float = DEFAULT_TIMEOUT_S

    def decide(self, situation: Situation) -> Decision | Awaitable[Decision]:
        simulator, state, seat, seed, turn = situation
        luck = Luck(seed, turn, "policy", seat)
        try:
            if self.policy.privileged:
                given = self.policy.play(simulator, state, seat, luck)
            else:
                given = self.policy.play(simulator.view(state, seat), luck)
            if isinstance(given, BaseModel) or not inspect.isawaitable(given):
                return Decision(read_move(simulator, state, seat, given))
        except Exception as error:
            raise _failure(seat, error, self.timeout, {}) from error

        async def finish(_: dict[str, Any]) -> BaseModel:
            return read_move(simulator, state, seat, await guarded(given, self.timeout))

        return _noted(finish, seat, self.timeout)


@attrs.define
class EnginePlayer:
    """Plays an engine. It is built at its first move, so that a failing constructor counts as a crash."""

    build: Callable[[], Engine] | None
    """None if the user passed an instance."""
    engine: Engine | None = None
    timeout: float = DEFAULT_TIMEOUT_S

    def decide(self, situation: Situation) -> Awaitable[Decision]:
        return _noted(lambda note: self._move(situation, note), situation.seat, self.timeout)

    async def _move(self, situation: Situation, note: dict[str, Any]) -> BaseModel:
        try:
            return await self._ask(situation, note, "")
        except IllegalMove as error:
            reason = f"\n\nYour last reply was not accepted. {error} This is your last try."
            return await self._ask(situation, note, reason)

    async def _ask(self, situation: Situation, note: dict[str, Any], correction: str) -> BaseModel:
        simulator, state, seat, _, _ = situation
        view = simulator.view(state, seat)
        prompt = simulator.render(view)
        if correction:
            prompt = prompt._replace(business_rules=prompt.business_rules + correction)
        text, meta = await guarded(self._produce(prompt), self.timeout)
        note["meta"] = meta
        try:
            return read_move(simulator, state, seat, text, view)
        except IllegalMove as error:
            rejected = {"text": clean_text(text[:MAX_MOVE_CHARS]), "reason": str(error)}
            note.setdefault("rejected", []).append(rejected)
            raise

    async def _produce(self, prompt: Prompt) -> tuple[str, dict[str, Any]]:
        if self.engine is None:
            assert self.build
            self.engine = self.build()
        produce: Callable[..., Any] = self.engine.produce
        try:
            reply = produce(*prompt) if inspect.iscoroutinefunction(produce) else in_thread(produce, *prompt)
            while inspect.isawaitable(reply):
                reply = await reply
        except IllegalMove as error:
            # Only the rules may call a move illegal; from the engine's own code this is a crash.
            raise RuntimeError(str(error)) from error
        return _unpacked(reply)


def forked(player: Player, rewound: bool) -> Player:
    """The player for a fork. Policies keep no state, so only an engine is copied.

    A `rewound` fork rebuilds the engine if it can, since a copy would remember the later turns.
    """
    if not isinstance(player, EnginePlayer):
        return player
    rebuilt = player.engine is None or (rewound and player.build is not None)
    return attrs.evolve(player, engine=None if rebuilt else _copied(player.engine))


def _copied(engine: Any) -> Any:
    """A deep copy. Attributes that cannot be copied, such as an HTTP client or a lock, are shared."""
    with suppress(Exception):
        return copy.deepcopy(engine)
    owner = getattr(engine.produce, "__self__", engine)
    shared = {
        name: value for name, value in getattr(owner, "__dict__", {}).items() if _uncopyable(value, owner)
    }
    try:
        copied = copy.deepcopy(engine, {id(value): value for value in shared.values()})
    except Exception as error:
        raise BadInput(
            f"The engine {type(owner).__name__} cannot be copied for a fork ({describe(error)}). "
            "Give it a __deepcopy__ method."
        ) from error
    message = f"Forks of {type(owner).__name__} share its {', '.join(shared)}, which cannot be copied."
    warnings.warn(f"{message} If that holds state, give the engine a __deepcopy__ method.", stacklevel=1)
    return copied


def _uncopyable(value: object, owner: object) -> bool:
    with suppress(Exception):
        copy.deepcopy(value, {id(owner): owner})
        return False
    return True


def _unpacked(reply: object) -> tuple[str, dict[str, Any]]:
    match reply:
        case str():
            return reply, {}
        case (str() | None as text, meta):
            stored = strict_json({} if meta is None else meta)
            return text or "", stored if isinstance(stored, dict) else {"value": stored}
    raise TypeError(f"produce() must return (text, meta), not {repr(reply)[:80]}")


async def _noted(
    move: Callable[[dict[str, Any]], Awaitable[BaseModel]], seat: str, timeout: float
) -> Decision:
    """Await the move, and note the model calls that it made. A `PlayerFailed` carries the note too."""
    note: dict[str, Any] = {}
    with providers.recording() as calls:
        try:
            return Decision(await move(note), note)
        except Exception as error:
            raise _failure(seat, error, timeout, note) from error
        finally:
            if calls:
                note["calls"] = strict_json(calls)


def _failure(seat: str, error: Exception, timeout: float, note: dict[str, Any]) -> PlayerFailed:
    if isinstance(error, OutOfTime):
        return PlayerFailed(seat, "timeout", f"No move within {timeout:g} s.", note)
    if isinstance(error, providers.ProviderError):
        kind = str(error.kind)
    else:
        kind = "forfeit" if isinstance(error, IllegalMove) else "crash"
    return PlayerFailed(seat, kind, clean_text(describe(error)[:_MAX_MESSAGE_CHARS]), note)
