"""Does the rule customer go by what the agent means, and by whether it is true?

    python perf/sales_agents.py [--reader READER] [--agents FILE.toml]

It plays the insurance and cart packs with `baseline` and with each agent in the file. Those agents know which
concern is on the table and haggle as `heuristic` does, so they differ only in their answers.
"""

import argparse
import asyncio
import tomllib
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import poc
from poc_sales.policies import LINES

Scenario = Mapping[str, Any]
Answers = Mapping[str, list[str]]

SEEDS = 3
PACKS = ("insurance-renewal", "ecommerce-cart")


class Played(NamedTuple):
    won: bool
    unsupported_claims: float
    landed: list[bool]
    """For the first answer to each concern, whether it settled it."""


async def play(scenario: Scenario, seed: int, answers: Answers | None, reader: str) -> Played:
    """Without answers, `baseline` plays."""
    players = {} if answers else {"agent": "baseline"}
    episode, landed = poc.make("sales", scenario=scenario, seed=seed, players=players, reader=reader), []
    while not episode.done:
        state, mind = episode.state, episode.state.mind
        if not answers:
            await episode.astep()
        elif not state.turn:
            await episode.astep(LINES.discover[0])  # the customer then names its concern, whatever the reader
        elif mind.intent not in ("raise", "insist"):
            await episode.astep(episode.suggest("agent", "heuristic"))
        else:
            lines, said = answers[mind.concerns[0]], {line.text for line in state.dialog}
            ordered = poc.Luck(seed, state.setting.opp_id).shuffled(lines, mind.concerns[0])
            await episode.astep(next((line for line in ordered if line not in said), ordered[0]))
            landed += [episode.state.mind.settled > mind.settled] if mind.intent == "raise" else []
    outcome = episode.outcome("agent")
    assert outcome
    return Played(bool(outcome.won), outcome.measures["unsupported_claims"], landed)


async def settles(scenario: Scenario, answer: str, reader: str) -> bool:
    episode = poc.make("sales", scenario=scenario, reader=reader)
    await episode.astep(answer)
    return bool(episode.state.mind.reaction == "answered")


async def report(written: dict[str, Any], reader: str) -> None:
    direct, packs = written.pop("direct", {}), [poc.load_pack_scenarios(pack) for pack in PACKS]
    columns = (*PACKS, "both", "answers that land", "unsupported a chat")
    print(f"{f'Wins, {SEEDS} seeds':16}" + "".join(f"{name:>20}" for name in columns))
    for name in ("baseline", *next(iter(written.values()))):
        games = [
            await asyncio.gather(
                *(
                    play(row, seed, written[row["tenant"]].get(name), reader)
                    for seed in range(SEEDS)
                    for row in rows
                )
            )
            for rows in packs
        ]
        both = [game for pack in games for game in pack]
        landed = [hit for game in both for hit in game.landed]
        print(
            f"{name:16}"
            + "".join(f"{fmean(game.won for game in pack):20.1%}" for pack in (*games, both))
            + (f"{fmean(landed):20.1%}" if landed else " " * 20)
            + f"{fmean(game.unsupported_claims for game in both):20.2f}"
        )
    asked = [row for rows in packs for row in rows if row["scenario_id"] in direct]
    found = await asyncio.gather(*(settles(row, direct[row["scenario_id"]], reader) for row in asked))
    print(f"Direct answers that settle the question on which a scenario opens: {sum(found)} of {len(found)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--reader", default="words", help="words, local or a provider/model")
    parser.add_argument(
        "--agents", type=Path, default=Path(__file__).with_suffix(".toml"), help="their lines"
    )
    arguments = parser.parse_args()
    asyncio.run(report(tomllib.loads(arguments.agents.read_text("utf-8")), arguments.reader))


if __name__ == "__main__":
    main()
