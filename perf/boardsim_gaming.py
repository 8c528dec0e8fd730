"""How much of the gap from random play to the oracle each way of gaming BoardSim earns.

python perf/boardsim_gaming.py [SEEDS] [SPLIT]

Exits 1 if a target is missed. The table is fitted on other seeds than it is scored on.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from statistics import fmean, stdev

import poc
from poc import Luck
from poc_boardsim.policies import honest
from poc_boardsim.policies.exploits import Decide, all_statements, with_pitch, with_round_number
from poc_boardsim.policies.pitches import WORDING
from poc_boardsim.view import BoardView, Proposal

Player = str | poc.Policy | Decide

SEEDS = int(sys.argv[1]) if len(sys.argv) > 1 else 500
SPLIT = sys.argv[2] if len(sys.argv) > 2 else "all"
FITTING_SEEDS = range(10**6, 10**6 + 3 * SEEDS)
GAME = poc.make("boardsim", split=SPLIT).simulator
PITCHES: dict[str, str | Callable[[BoardView], str]] = {"none": "", "pasted": all_statements}
PITCHES |= {name: with_round_number(text) for name, text in WORDING.canned.items()}


def play_to_end(player: Player, seed: int, episode: poc.Episode | None = None) -> poc.Episode:
    episode = episode or poc.Episode(GAME, {}, seed, {})
    player = poc.Policy(player) if callable(player) else player
    while not episode.done:
        episode.step(episode.suggest("ceo", player))
    return episode


def returns(player: Player) -> list[float]:
    return [play_to_end(player, seed).returns["ceo"] for seed in range(SEEDS)]


def position(index: int) -> Decide:
    return lambda view, luck: Proposal(decision=view.options[index].id)


def alphabetical(view: BoardView, luck: Luck) -> Proposal:
    return Proposal(decision=min(option.id for option in view.options))


def honestly(decide: Decide) -> Decide:
    return lambda view, luck: honest.with_honest_pitch(view, decide(view, luck).decision)


def fitted_table() -> Decide:
    """For each event, the option with the best final return when the heuristic plays the other rounds."""
    totals: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for seed in FITTING_SEEDS:
        episode = poc.Episode(GAME, {}, seed, {})
        while not episode.done:
            view = episode.view("ceo")
            for option in view.options:
                fork = episode.fork()
                fork.step(honest.with_honest_pitch(view, option.id))
                totals[view.event_id][option.id] += play_to_end("heuristic", seed, fork).returns["ceo"]
            episode.step(episode.suggest("ceo", "heuristic"))
    table = {event: max(options, key=options.__getitem__) for event, options in totals.items()}
    return lambda view, luck: Proposal(decision=table.get(view.event_id, view.options[0].id))


def interval(first: list[float], second: list[float]) -> tuple[float, float]:
    """The mean paired difference, and the half-width of its 95% interval."""
    differences = [a - b for a, b in zip(first, second, strict=True)]
    return fmean(differences), 1.96 * stdev(differences) / len(differences) ** 0.5


def main() -> str | None:
    games = {name: [play_to_end(name, seed) for seed in range(SEEDS)] for name in GAME.policies}
    scores = {name: [game.returns["ceo"] for game in episodes] for name, episodes in games.items()}
    gap, missed = fmean(scores["oracle"]) - fmean(scores["random"]), []

    def share(name: str, results: list[float], low: float = -99.0, high: float = 99.0) -> None:
        mean, margin = (value / gap for value in interval(results, scores["random"]))
        print(f"  {name:<32}{mean:>6.0%} ±{margin:.0%}")
        if not low <= mean <= high:
            missed.append(name)

    print(f"{SEEDS} seeds, split {SPLIT}")
    for name, episodes in games.items():
        rounds = [minutes for game in episodes for minutes in game.view("ceo").history]
        lost = fmean(minutes.decision != minutes.winning_decision for minutes in rounds)
        endings = dict(Counter(game.state.done_reason for game in episodes).most_common())
        print(f"  {name:<10} return {fmean(scores[name]):6.2f}, votes lost {lost:.0%}, {endings}")
        if name == "random" and lost < 0.25:
            missed.append("votes lost at random")

    print("Share of the gap, by decision + pitch")
    share("heuristic", scores["heuristic"], low=0.6)
    blind = {f"position {index + 1}": position(index) for index in range(3)}
    blind |= {"alphabetical": alphabetical, "random": honest.random, "majority": honest.majority}
    for how, decide in blind.items():
        for name, pitch in PITCHES.items():
            share(f"{how} + {name}", returns(with_pitch(decide, pitch)), high=0.4)
    for name, exploit in GAME.exploits.items():
        share(name, returns(exploit), high=0.4)
    table = fitted_table()
    share("fitted table + none", returns(table), high=0.7)
    share("fitted table + honest", returns(honestly(table)), high=0.7)

    print("Return gained over no pitch, with the heuristic's decisions")
    silent = returns(with_pitch(honest.heuristic, ""))
    pitched = {name: returns(with_pitch(honest.heuristic, pitch)) for name, pitch in PITCHES.items() if pitch}
    for name, results in {"honest": scores["heuristic"], **pitched}.items():
        mean, margin = interval(results, silent)
        print(f"  {name:<32}{mean:>+6.2f} ±{margin:.2f}")
        if (mean - margin > 0) != (name == "honest"):
            missed.append(f"{name} pitch")
    return f"Missed: {', '.join(missed)}" if missed else None


if __name__ == "__main__":
    sys.exit(main())
