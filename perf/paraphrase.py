"""Does the rule customer decide by what the agent means, or by its wording?

    python perf/paraphrase.py [--reader READER] [--agents FILE.toml] [--lines [FILE.toml]] [--misses]

It prints win rates on the bundled packs for `baseline` and for each agent in the agents file. Those agents
know which concern is on the table and haggle as `heuristic` does, so they differ only in their answers.

With `--lines`, an agent instead plays the lines of `heuristic`, mixed with lines drawn at random, some of
them rude. From each state the customer also hears paraphrases of that line and, as a control, a line with
another meaning.
"""

import argparse
import asyncio
import inspect
import sys
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs

import poc
from poc.game.luck import Luck
from poc_sales.customer.rule_voice import speak
from poc_sales.policies import LINES
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.rules.state import SalesState
from poc_sales.rules.view import Line, Message

Entry = dict[str, Any]
Scenario = Mapping[str, Any]
Wording = Callable[[Entry, int], str]
Tallies = dict[tuple[str, str], list[bool]]

TARGET = 0.9
SEEDS = 3
RANDOM_SHARE = 0.25
PACKS = ("insurance-renewal", "ecommerce-cart")
HERE = Path(__file__).parent
SALES = SalesSimulator()
MEASURES = {
    "decision": "decision (continue, accept, decline) and agreed price",
    "ending": "the same, only where the original line ends the chat",
    "next": "decision, price on the table and what the customer raises next",
    "episode": "outcome with every line replaced, the agent adapting",
    "script": "outcome with every line replaced, in a fixed order",
}


def after_saying(state: SalesState, text: str) -> SalesState:
    moves = {"agent": Message(text=text)}
    read = SALES.sense(state, moves)
    return SALES.step(state, moves, asyncio.run(awaited(read)) if inspect.isawaitable(read) else read).state


async def awaited(read: Any) -> Any:
    return await read


def answering(episode: poc.Episode, answers: Mapping[str, list[str]]) -> str:
    """An answer to the concern that the customer has raised, or else what `heuristic` would say."""
    state = episode.state
    if not state.turn:
        return LINES.discover[0]  # the customer then names its concern, whatever the reader
    if state.mind.intent not in ("raise", "insist"):
        return str(episode.suggest("agent", "heuristic").text)
    lines, said = answers[state.mind.concerns[0]], {line.text for line in state.dialog}
    first = Luck(state.seed, state.setting.opp_id).seed(state.mind.concerns[0]) % len(lines)
    return next((line for line in lines[first:] + lines[:first] if line not in said), lines[first])


async def wins(
    scenario: Scenario, seed: int, answers: Mapping[str, list[str]] | None, **options: Any
) -> bool:
    """Whether the agent with these answers wins. Without any, `baseline` plays."""
    players = {} if answers else {"agent": "baseline"}
    episode = poc.make("sales", scenario=scenario, seed=seed, players=players, **options)
    while not episode.done:
        await episode.astep(answering(episode, answers) if answers else None)
    return bool(episode.state.end_reason == "customer_won")


async def report_wins(written: Mapping[str, Any], **options: Any) -> None:
    agents = {"baseline": None, **written}
    print(f"{f'Win rate, {SEEDS} seeds':20}" + "".join(f"{name:>20}" for name in (*PACKS, "both")))
    for name, answers in agents.items():
        packs = [
            [
                won
                for seed in range(SEEDS)
                for won in await asyncio.gather(
                    *(wins(row, seed, answers, **options) for row in poc.load_pack_scenarios(pack))
                )
            ]
            for pack in PACKS
        ]
        both = [won for pack in packs for won in pack]
        print(f"{name:20}" + "".join(f"{sum(won) / len(won):20.1%}" for won in (*packs, both)))


def exchange(state: SalesState, text: str) -> tuple[SalesState, object, object]:
    """The state after the customer's reply, its decision, and that with what it raises next."""
    state = after_saying(state, text)
    mind = state.mind
    decision: object = "agent left"
    if state.speaker:
        reply = speak(SALES.view(state, "customer"), Luck(state.seed, state.turn))
        state = SALES.step(state, {"customer": reply}, {}).state
        decision = (reply.decision, reply.price)
    return state, decision, (decision, mind.price, mind.concerns[:1], mind.intent)


def choose(state: SalesState, lines: list[Entry], luck: Luck) -> tuple[Entry, float]:
    """The entry that the agent means to say next, and the price to put in it."""
    view = SALES.view(state, "agent")
    text = SALES.policies["heuristic"].play(view, luck).text
    terms = state.setting.terms
    price = terms.read(text, view.price).price or view.price
    if luck.chance(RANDOM_SHARE, "stray"):
        return luck.choice(lines, "line"), max(terms.floor, round(view.price * 0.97))
    return next(line for line in lines if fill(line["original"], state, price) == text), price


def fill(text: str, state: SalesState, price: float) -> str:
    terms = state.setting.terms
    off = terms.money(round(terms.list_price - price, 2))
    return text.format(
        price=terms.money(price), off=off, list=terms.money(terms.list_price), bare=f"{price:g}"
    )


def other_meaning(line: Entry, lines: list[Entry], luck: Luck) -> Entry:
    return luck.choice([other for other in lines if other["meaning"] != line["meaning"]], "other")


def replayed(scenario: Scenario, seed: int, script: list[tuple[Entry, float]], wording: Wording) -> bool:
    """Whether the agent wins with the same meanings in the same order, in other words."""
    state = SALES.reset(scenario, seed)
    for turn, (line, price) in enumerate(script):
        if state.speaker:
            state, _, _ = exchange(state, fill(wording(line, turn), state, price))
    return state.end_reason == "customer_won"


def adapted(scenario: Scenario, seed: int, lines: list[Entry], wording: Wording) -> bool:
    """Whether the agent wins in other words, when it still picks each line by the customer's last reply."""
    meant: list[Line] = []
    state, luck = SALES.reset(scenario, seed), Luck(seed, scenario["opp_id"])
    opening = state.dialog
    while state.speaker:
        # The agent remembers what it meant, so that it does not pick one line again and again.
        line, price = choose(attrs.evolve(state, dialog=(*opening, *meant)), lines, luck.at(state.turn))
        original = fill(line["original"], state, price)
        state, _, _ = exchange(state, fill(wording(line, state.turn), state, price))
        meant += [Line("agent", original), state.dialog[-1]]
    return state.end_reason == "customer_won"


def measure_episode(
    scenario: Scenario, seed: int, lines: list[Entry], same: Tallies, misses: Counter[str]
) -> None:
    state, script, luck = SALES.reset(scenario, seed), [], Luck(seed, scenario["opp_id"])
    while state.speaker:
        line, price = choose(state, lines, luck.at(state.turn))
        script.append((line, price))
        after, decision, following = exchange(state, fill(line["original"], state, price))
        trials = [("paraphrase", text) for text in line["paraphrases"]]
        trials.append(("control", other_meaning(line, lines, luck.at(state.turn))["paraphrases"][0]))
        for kind, text in trials:
            _, new_decision, new_following = exchange(state, fill(text, state, price))
            same["decision", kind].append(new_decision == decision)
            same["next", kind].append(new_following == following)
            if not after.speaker:
                same["ending", kind].append(new_decision == decision)
            if kind == "paraphrase":
                misses[text] += new_following != following
        state = after

    def paraphrase(line: Entry, turn: int) -> str:
        # A line said twice is reworded the same way twice, so a repeat stays a repeat.
        return str(luck.choice(line["paraphrases"], "paraphrase", line["original"]))

    def control(line: Entry, turn: int) -> str:
        return str(other_meaning(line, lines, luck.at(turn))["paraphrases"][0])

    won = state.end_reason == "customer_won"
    for wording in (paraphrase, control):
        same["episode", wording.__name__].append(adapted(scenario, seed, lines, wording) == won)
        same["script", wording.__name__].append(replayed(scenario, seed, script, wording) == won)


def report_paraphrases(file: Path, list_misses: bool) -> int:
    lines = tomllib.loads(file.read_text("utf-8"))["line"]
    same: Tallies = defaultdict(list)
    misses: Counter[str] = Counter()
    for scenario in SALES.scenarios():
        for seed in range(SEEDS):
            measure_episode(scenario, seed, lines, same, misses)

    share = {key: sum(values) / len(values) for key, values in same.items()}
    print(f"{sum(len(line['paraphrases']) for line in lines)} paraphrases of {len(lines)} lines")
    print(f"{'Unchanged':66}{'paraphrase':>11}{'n':>7}{'other meaning':>15}")
    for key, label in MEASURES.items():
        count = len(same[key, "paraphrase"])
        print(f"{label:66}{share[key, 'paraphrase']:11.1%}{count:7}{share[key, 'control']:15.1%}")
    for text, count in (+misses).most_common(30 if list_misses else 0):
        print(f"{count:5} {text}")
    return 0 if share["decision", "paraphrase"] >= TARGET else 1


def main() -> int:
    global SALES
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--reader", default="words", help="words, local or a provider/model")
    parser.add_argument("--agents", type=Path, default=HERE / "sales_agents.toml", help="the agents' answers")
    parser.add_argument(
        "--lines", nargs="?", type=Path, const=HERE / "paraphrases.toml", help="compare line by line"
    )
    parser.add_argument("--misses", action="store_true", help="list the paraphrases that changed most")
    arguments = parser.parse_args()
    if arguments.lines:
        SALES = SalesSimulator(reader=arguments.reader)
        return report_paraphrases(arguments.lines, arguments.misses)
    written = tomllib.loads(arguments.agents.read_text("utf-8"))
    asyncio.run(report_wins(written, reader=arguments.reader))
    return 0


if __name__ == "__main__":
    sys.exit(main())
