"""Checks of what a simulator gives its players: views, prompts, parsing, policies and features."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import Any

import attrs

from poc.agents.arms import may_sit
from poc.agents.players import PolicyPlayer, Situation, decide_now
from poc.conformance.checks import Failed, located, require_json
from poc.conformance.samples import SimulatorCase, place
from poc.conformance.values import difference, mutables, plain, shared
from poc.episodes.episode import Episode
from poc.errors import IllegalMove
from poc.game.moves import read_move
from poc.game.simulator import Prompt

_MOVES_PER_TURN = 6
_NONSENSE = ("?", "I would rather not say.", "{}", "[1, 2", "null", "-1", "9" * 5000, "\u00b2 \U0001f642\n:")


def views_are_copies(case: SimulatorCase) -> None:
    """A player that changes its view or prompt changes nothing else."""
    for episode in case.sampled_turns():
        in_state = mutables(episode.state)
        for seat in case.simulator.to_move(episode.state):
            view, again = episode.view(seat), episode.view(seat)
            if not isinstance(view, case.simulator.view_model):
                raise Failed(f"view() gave a {type(view).__name__}, which is not the declared view_model.")
            prompt, other = episode.prompt(seat), episode.prompt(seat)
            where = shared(view, in_state | mutables(again), "view") or shared(
                prompt, mutables(other), "prompt"
            )
            if where:
                raise Failed(
                    f"{place(episode)}: {where} is the same object that the state or another caller holds. "
                    "Copy it in view() or render()."
                )


def prompts(case: SimulatorCase) -> None:
    """render() gives JSON facts, a dialog of roles and texts, and rules."""
    for episode, _, view in _views(case):
        prompt = case.simulator.render(view)
        if not isinstance(prompt, Prompt) or not all(map(isinstance, prompt, (dict, list, str))):
            raise Failed("render() must return poc.Prompt(a dict of facts, a list of lines, text).")
        for line in prompt.dialog_history:
            if not isinstance(line, dict) or not all(isinstance(line.get(k), str) for k in ("role", "text")):
                raise Failed(f"{place(episode)}: the dialog line {line!r:.80} needs a 'role' and a 'text'.")
        require_json(prompt, "A prompt is sent to engines as JSON.", f"{place(episode)}: ")


def text_round_trip(case: SimulatorCase) -> None:
    """parse() reads back what say() writes."""
    simulator = case.simulator
    for episode in case.sampled_turns():
        (turn,) = episode.fork().step(turns=1).turns()
        for seat, played in turn.moves.items():
            view = episode.view(seat)
            listed = simulator.legal_moves(view)
            some = listed[episode.turn % 2 :: max(1, len(listed) // _MOVES_PER_TURN)]
            for move in (simulator.move_model.model_validate(played), *some):
                text = simulator.say(move)
                try:
                    found = difference(plain(move), plain(simulator.parse(view, text)), "move")
                except IllegalMove as error:
                    found = f"It was refused: {str(error).rstrip('.')}"
                if found:
                    raise Failed(
                        f"{place(episode)}: {text!r:.120} did not read back. {found}. say() must write every "
                        "field, in the form that parse() expects."
                    )


def nonsense_is_refused(case: SimulatorCase) -> None:
    """Whatever a model writes, the answer is a move or IllegalMove."""
    for number in range(min(2, len(case.finished))):
        episode = case.start(number)
        for seat in case.simulator.to_move(episode.state):
            for text in _NONSENSE:
                try:
                    read_move(case.simulator, episode.state, seat, text)
                except IllegalMove:
                    continue
                except Exception as error:
                    raise Failed(
                        f"The reply {text!r:.40} gave {located(error)}. Raise poc.IllegalMove with a reason, "
                        "or a model's bad reply is counted as a crash."
                    ) from error


def policies(case: SimulatorCase) -> None:
    """Every policy makes a legal move in each seat it may take, and the same one by any shortcut."""
    simulator = case.simulator
    untried = set(simulator.seats)
    for episode in case.sampled_turns():
        for seat in sorted(untried.intersection(simulator.to_move(episode.state))):
            untried.remove(seat)
            for name, policy in simulator.policies.items():
                try:
                    if may_sit(policy, seat):
                        episode.suggest(seat, name)
                except Exception as error:
                    raise Failed(
                        f"Policy {name!r}: {located(error)}. If it is not for this seat, set Policy.seats."
                    ) from error
        if not untried:
            break
    _shortcuts(case)


def _shortcuts(case: SimulatorCase) -> None:
    """A shortcut is given the whole state, so its move must be the one that the policy makes without it."""
    quick = {name: policy for name, policy in case.simulator.policies.items() if policy.shortcut}
    for episode in case.sampled_turns() if quick else ():
        for seat, (name, policy) in itertools.product(case.simulator.to_move(episode.state), quick.items()):
            if not may_sit(policy, seat):
                continue
            situation = Situation(case.simulator, episode.state, seat, episode.seed, episode.turn)
            slow = decide_now(PolicyPlayer(attrs.evolve(policy, shortcut=None), name), situation).move
            short = decide_now(PolicyPlayer(policy, name), situation).move
            if found := difference(plain(slow), plain(short), "move"):
                raise Failed(
                    f"{place(episode)}: the shortcut of {name!r} differs from its play(). {found}. "
                    "It may read only what play() is given."
                )


def legal_moves(case: SimulatorCase) -> str | None:
    """The moves that legal_moves() lists are allowed, and are among all_moves()."""
    simulator, offered = case.simulator, False
    menus = {seat: {m.model_dump_json() for m in simulator.all_moves(seat)} for seat in simulator.seats}
    for episode, seat, view in _views(case):
        for move in simulator.legal_moves(view):
            offered = True
            try:
                simulator.check(episode.state, seat, move)
            except IllegalMove as error:
                raise Failed(
                    f"{place(episode)}: legal_moves() lists {move!r}, but check() says: {error}"
                ) from None
            if menus[seat] and move.model_dump_json() not in menus[seat]:
                raise Failed(f"{place(episode)}: legal_moves() lists {move!r}, which all_moves() lacks.")
    return None if offered else "it lists none"


def features(case: SimulatorCase) -> str:
    """features() gives a seat the same number of finite values on every turn, and at the end."""
    sizes: dict[str, int] = {}
    last = [(ended, seat, ended.view(seat)) for ended in case.finished for seat in case.simulator.seats]
    for views in (_views(case), last):
        for episode, seat, view in views:
            numbers = case.simulator.features(view)
            if sizes.setdefault(seat, len(numbers)) != len(numbers):
                raise Failed(
                    f"{place(episode)}: {seat} got {len(numbers)} features, and earlier {sizes[seat]}. "
                    "Pad what varies in length with zeros."
                )
            for index, number in enumerate(numbers):
                if not math.isfinite(number):
                    raise Failed(f"{place(episode)}: feature {index} is {number}. Clip it to a finite range.")
    return f"{max(sizes.values())} numbers" if any(sizes.values()) else "it offers none"


def _views(case: SimulatorCase) -> Iterator[tuple[Episode, str, Any]]:
    for episode in case.sampled_turns():
        for seat in case.simulator.to_move(episode.state):
            yield episode, seat, episode.view(seat)


CHECKS = (views_are_copies, prompts, text_round_trip, nonsense_is_refused, policies, legal_moves, features)
