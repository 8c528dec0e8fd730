"""The two kinds of player: a built-in policy, and an engine playing through the text layer."""

from __future__ import annotations

import copy
import inspect
import time
import warnings
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Protocol, runtime_checkable

import attrs
from pydantic import BaseModel

from poc import providers
from poc.agents.engine import CORRECTION, Engine
from poc.agents.memory import CannotContinue, Memory, Saved, keeps_state, owner_of
from poc.agents.own_usage import OwnUsage, charge, check_caps, read_usage
from poc.agents.timeouts import OutOfTime, guarded, guarded_call, in_thread, never_awaits
from poc.agents.tools.mapping import BadToolCall
from poc.agents.tools.toolbox import Toolbox, ToolUser, mapping_of
from poc.errors import BadInput, IllegalMove, PlayerFailed, describe
from poc.files.json_values import clean_text, strict_json
from poc.game.episode_state import SAVED_STATE
from poc.game.luck import Luck
from poc.game.moves import MAX_MOVE_CHARS, read_move
from poc.game.simulator import AnySimulator, Policy, Prompt
from poc.providers.thinking import without_thinking
from poc.sync import run_inline, wait_for

DEFAULT_TIMEOUT_S = 180.0
_MAX_MESSAGE_CHARS = 2000


class Situation(NamedTuple):
    """What a player is asked to decide on. Only a privileged policy is shown `state`."""

    simulator: AnySimulator
    state: Any
    seat: str
    seed: int
    turn: int
    saved: Saved | None = None
    """What the seat's engine saved after its last move."""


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
        simulator, state, seat, seed, turn, _ = situation
        luck = Luck(seed, turn, "policy", seat)
        try:
            if self.policy.shortcut:
                given = self.policy.shortcut(state, seat, luck)
            elif self.policy.privileged:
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
    memory: Memory = attrs.field(factory=Memory)
    own_usage: list[OwnUsage | None] = attrs.field(factory=list)
    """For each reply that may have called a model out of sight: what it reported, or None."""

    def decide(self, situation: Situation) -> Awaitable[Decision]:
        return _noted(lambda note: self._move(situation, note), situation.seat, self.timeout)

    async def _move(self, situation: Situation, note: dict[str, Any]) -> BaseModel:
        if self.engine is None:
            assert self.build
            self.engine = await guarded_call(self.build, self.timeout)
        if stateful := keeps_state(self.engine):
            await guarded(self.memory.restore(self.engine, situation.saved), self.timeout)
        simulator, state, seat, *_ = situation
        toolbox = Toolbox(
            simulator, seat, simulator.view(state, seat), mapping_of(self.engine, simulator, seat)
        )
        try:
            move = await self._ask(situation, toolbox, note, "")
        except IllegalMove as error:
            toolbox.undo()
            move = await self._ask(situation, toolbox, note, f"{CORRECTION}{error} This is your last try.")
        finally:
            if toolbox.calls:
                note.setdefault("meta", {})["tool_calls"] = strict_json(toolbox.calls)
        if stateful:
            note[SAVED_STATE] = await guarded(self.memory.save(self.engine), self.timeout)
        return move

    async def _ask(
        self, situation: Situation, toolbox: Toolbox, note: dict[str, Any], correction: str
    ) -> BaseModel:
        simulator, state, seat, *_ = situation
        prompt = simulator.render(toolbox.view)
        if correction:
            prompt = prompt._replace(business_rules=prompt.business_rules + correction)
        text, note["meta"] = await self._counted(prompt, toolbox)
        toolbox.report(note["meta"].get("tool_calls"))
        if text.strip() and _may_use_a_model(note["meta"]):
            text = without_thinking(text)
            if not (text or note["meta"].get("tool_calls")):
                raise providers.ProviderError("malformed", "The reply is thinking and nothing else.")
        try:
            return read_move(simulator, state, seat, text, toolbox.view, toolbox.actions)
        except IllegalMove as error:
            rejected = {"text": clean_text(text[:MAX_MOVE_CHARS]), "reason": str(error)}
            note.setdefault("rejected", []).append(rejected)
            raise

    async def _counted(self, prompt: Prompt, toolbox: Toolbox) -> tuple[str, dict[str, Any]]:
        """Get a reply, and count the usage that it reports, unless its calls were counted as it made them."""
        await check_caps()
        meta: dict[str, Any] = {}
        usage, started = None, time.perf_counter()
        with providers.recording() as calls:
            try:
                text, meta = await self._produce(prompt, toolbox)
            finally:
                if not calls and _may_use_a_model(meta):
                    usage = read_usage(meta) if "usage" in meta else None
                    self.own_usage.append(usage and usage._replace(latency_s=time.perf_counter() - started))
        if usage:
            charge(usage)
        return text, meta

    async def _produce(self, prompt: Prompt, toolbox: Toolbox) -> tuple[str, dict[str, Any]]:
        assert self.engine is not None
        engine = self.engine
        try:
            if isinstance(engine, ToolUser) or not never_awaits(engine.produce):
                return await guarded(_settled(lambda: _asked(engine, prompt, toolbox)), self.timeout)
            reply = await guarded_call(lambda: run_inline(engine.produce(*prompt)), self.timeout)
            if type(reply) is tuple:
                return _unpacked(reply)
            return await guarded(_settled(lambda: reply), self.timeout)
        except IllegalMove as error:
            # Only the rules may call a move illegal; from the engine's own code this is a crash.
            raise RuntimeError(str(error)) from error


def _may_use_a_model(meta: Mapping[str, Any]) -> bool:
    """An engine says that no model wrote its reply with `{"voice": "templates"}`."""
    return meta.get("voice") != "templates"


def _asked(engine: Engine, prompt: Prompt, toolbox: Toolbox) -> Any:
    if isinstance(engine, ToolUser):
        return engine.produce_with(prompt, toolbox)
    produce: Callable[..., Any] = engine.produce
    return produce(*prompt) if inspect.iscoroutinefunction(produce) else in_thread(produce, *prompt)


async def _settled(ask: Callable[[], Any]) -> tuple[str, dict[str, Any]]:
    reply = ask()
    while inspect.isawaitable(reply):
        reply = await reply
    return _unpacked(reply)


def forked(player: Player, rewound: bool) -> Player:
    """The player for a fork. Policies keep no state, so only an engine is copied.

    An engine that saves its state is rebuilt if it can be, and gets that state at its next move. So is any
    engine in a `rewound` fork, since a copy would remember the later turns.
    """
    if not isinstance(player, EnginePlayer):
        return player
    restored = player.engine is not None and keeps_state(player.engine) and not player.memory.unsaveable
    if player.engine is None or (player.build and (rewound or restored)):
        return EnginePlayer(player.build, None, player.timeout)
    engine = _copied(player.engine, warn=not restored)
    return EnginePlayer(player.build, engine, player.timeout, copy.copy(player.memory))


def unshared(player: Player) -> Player:
    """The player for one of many episodes at once. An instance that saves its state is copied for each."""
    is_shared = isinstance(player, EnginePlayer) and player.engine is not None and keeps_state(player.engine)
    return forked(player, rewound=False) if is_shared else player


def _copied(engine: Any, *, warn: bool) -> Any:
    """A deep copy. Attributes that cannot be copied, such as an HTTP client or a lock, are shared."""
    with suppress(Exception):
        return copy.deepcopy(engine)
    owner = owner_of(engine)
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
    if warn:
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
    elif isinstance(error, BadToolCall):
        kind = "bad_tool_call"
    elif isinstance(error, CannotContinue) and error.__cause__ is None:
        kind = "cannot_continue"
    else:
        kind = "forfeit" if isinstance(error, IllegalMove) else "crash"
    return PlayerFailed(seat, kind, clean_text(describe(error)[:_MAX_MESSAGE_CHARS]), note)
