"""Exports played episodes as training data: chats to imitate, and pairs of a better and a worse move.

A record holds moves but not prompts, so each episode is replayed. That needs the same rules version.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from poc.episodes.create import replay
from poc.episodes.episode import Episode
from poc.errors import BadInput
from poc.files.json_values import digest
from poc.game.record import Record, Turn
from poc.game.simulator import ROUNDING
from poc.training.finished_episodes import EpisodeLoader, FinishedEpisode, Sources
from poc.training.turn_messages import move_messages, prompt_messages, tools_shown

EXPORT_FORMAT = 1


def chat_examples(
    sources: Sources,
    *,
    seat: str | None = None,
    arms: Collection[str] = (),
    min_return: float | None = None,
    wins_only: bool = False,
    instructions: str | None = None,
) -> Iterator[dict[str, Any]]:
    """`{"messages", "meta"}` for each move of a seat: what the `llm` engine is shown there, then the move.

    `sources` is a results folder, a file, a report, a record, an episode or a rollout, or a list of these.
    Episodes that errored, were forfeited or are unfinished are left out. A turn's tool calls and results come
    before its move. `instructions` replaces the system prompt that an `llm` arm had, or else the default one.
    """
    return chats(EpisodeLoader(seat, arms), sources, min_return, wins_only, instructions)


def preference_pairs(
    sources: Sources,
    *,
    seat: str | None = None,
    arms: Collection[str] = (),
    margin: float = 0.0,
    instructions: str | None = None,
) -> Iterator[dict[str, Any]]:
    """`{"prompt", "chosen", "rejected", "meta"}` wherever episodes of one world diverge at a seat's move.

    The chosen move is the one whose episodes have the higher mean return, by more than `margin`.
    """
    return pairs(EpisodeLoader(seat, arms), sources, margin, instructions)


def chats(
    loader: EpisodeLoader,
    sources: Sources,
    min_return: float | None,
    wins_only: bool,
    instructions: str | None,
) -> Iterator[dict[str, Any]]:
    if min_return is not None and math.isnan(min_return):
        raise BadInput("min_return must be a number, not NaN.")
    for game, record in loader.games(sources):
        if (wins_only and not game.won) or (min_return is not None and game.total < min_return):
            loader.left_out["below the bar"] += 1
            continue
        for episode, turn in _turns(game, record):
            if game.seat in turn.moves and episode.turn >= game.start:
                shown = prompt_messages(episode, turn, game.seat, instructions)
                scored = {"arm": game.arm, "return": game.total, "won": game.won}
                meta = _meta(game, record, episode.turn) | scored
                messages = [*shown, *move_messages(episode.simulator, turn, game.seat)]
                yield {"messages": messages, **tools_shown(episode, turn, game.seat), "meta": meta}


def pairs(
    loader: EpisodeLoader, sources: Sources, margin: float, instructions: str | None
) -> Iterator[dict[str, Any]]:
    if not 0 <= margin < math.inf:
        raise BadInput(f"The margin must be a number from 0 up, not {margin!r}.")
    worlds: dict[str, list[FinishedEpisode]] = defaultdict(list)
    for game, record in loader.games(sources):
        world = record.model_dump(include={"simulator", "rules_version", "options", "scenario", "seed"})
        worlds[digest({**world, "seat": game.seat})].append(game)
    for games in worlds.values():
        for number, branches in _divergences(games):
            best, *others = sorted(branches.values(), key=lambda branch: -_mean(branch))
            game = best[0]
            worse = [rest for rest in others if _mean(best) - _mean(rest) > margin + ROUNDING]
            if not worse:
                continue
            record = game.fetch()
            there = next(episode for episode, _ in _turns(game, record) if episode.turn == number)
            chosen, seat = record.turns[number], game.seat
            better = move_messages(there.simulator, chosen, seat)
            for rest in worse:
                if (
                    rejected := move_messages(there.simulator, rest[0].fetch().turns[number], seat)
                ) == better:
                    continue
                returns = {"chosen_return": _mean(best), "rejected_return": _mean(rest)}
                yield {
                    "prompt": prompt_messages(there, chosen, seat, instructions),
                    "chosen": better,
                    "rejected": rejected,
                    **tools_shown(there, chosen, seat),
                    "meta": _meta(game, record, number) | returns,
                }


def _divergences(games: list[FinishedEpisode]) -> Iterator[tuple[int, dict[str, list[FinishedEpisode]]]]:
    """The turns at which episodes with the same history differ only in the seat's move, by that move."""
    points: dict[tuple[int, str], dict[str, list[FinishedEpisode]]] = defaultdict(lambda: defaultdict(list))
    for game in games if len(games) > 1 else ():
        past = ""
        for number, turn in enumerate(game.fetch().turns):
            others = {seat: move for seat, move in turn.moves.items() if seat != game.seat}
            past = digest([past, others, turn.reseed])
            if game.seat in turn.moves:
                points[number, past][digest(turn.moves[game.seat])].append(game)
            # Inputs may depend on the move, so they join the history after it.
            past = digest([past, turn.moves.get(game.seat), turn.inputs])
    return ((number, branches) for (number, _), branches in points.items() if len(branches) > 1)


def _turns(game: FinishedEpisode, record: Record) -> Iterator[tuple[Episode, Turn]]:
    """Each turn, with the episode as it was just before that turn."""
    try:
        episode = replay(record).fork(turn=0)
    except BadInput as error:
        raise BadInput(f"{game.where}: {error}") from None
    for turn in record.turns:
        episode.reseed(turn.reseed)
        yield episode, turn
        episode.commit(*episode.current.after_recorded(episode.simulator, turn))


def _mean(games: list[FinishedEpisode]) -> float:
    return sum(game.total for game in games) / len(games)


def _meta(game: FinishedEpisode, record: Record, turn: int) -> dict[str, Any]:
    return {
        "format_version": EXPORT_FORMAT,
        "simulator": record.simulator,
        "rules_version": record.rules_version,
        "scenario_id": str(record.scenario.get("scenario_id", "")),
        "seed": record.seed,
        "seat": game.seat,
        "turn": turn + 1,
    }
