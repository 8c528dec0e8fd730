"""Sends a recorded agent's messages to the simulated customer."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from itertools import dropwhile, zip_longest
from typing import Any, NamedTuple, TypeVar

from poc import Episode, Luck, PlayerFailed, PocError, make, providers
from poc.reading import ReaderFailed
from poc_sales.calibration.concurrency import map_concurrently
from poc_sales.fitting.haggling import turns_of
from poc_sales.rules.options import MOST_TURNS
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.rules.terms import terms_of
from poc_sales.rules.view import AGENT, CUSTOMER, Message
from poc_sales.scenario import QUOTE_ANCHOR, Scenario

_UNSEEN = {"seed_messages", "seed_dialog_cut_idx", "real_outcome", "real_price", "scenario_id", "is_sentinel"}

Result = TypeVar("Result")


class Replay(NamedTuple):
    accepted: bool
    score: float
    """How close the customer came to accepting, from 0 to 1."""
    words: list[tuple[int, int]]
    """For each turn, the word counts of the real reply and of the simulated one."""
    turns: int
    price: float | None
    """The price of the deal, as a share of the list price."""


def exchanges_of(scenario: Scenario) -> list[tuple[str, str]]:
    """Pairs of the agent's text and the customer's reply, which is empty if the agent had the last word."""
    texts = [turn.text for turn in dropwhile(lambda turn: turn.role == CUSTOMER, turns_of(scenario))]
    return list(zip_longest(texts[::2], texts[1::2], fillvalue=""))[:MOST_TURNS]


def blinded(scenario: Scenario) -> dict[str, Any]:
    """The scenario without its messages and outcome, so that the simulated customer cannot see them."""
    terms = terms_of(scenario)
    price = {} if terms.assumed else {QUOTE_ANCHOR: terms.list_price}
    return scenario.model_dump(exclude=_UNSEEN) | {
        "anchors": scenario.anchors | price,
        "currency": terms.currency,
    }


async def replay_all(
    simulator: SalesSimulator, scenarios: Sequence[Scenario], seed: int, repeats: int
) -> tuple[list[list[Replay]], list[PocError]]:
    """Each conversation's replays, and the failures. A conversation with a failure has no replays."""
    template = template_of(simulator, scenarios[0])

    async def replays(scenario: Scenario) -> list[Replay]:
        played, blind, exchanges = [], blinded(scenario), exchanges_of(scenario)
        for repeat in range(repeats):
            with providers.cache_scope(f"calibrate/{scenario.opp_id}/{seed}/{repeat}"):
                episode = Episode(
                    template.simulator, blind, Luck(seed).seed("calibrate", repeat), template.players
                )
                played.append(await _replay(episode, exchanges))
        return played

    return await for_each(simulator, scenarios, replays)


def template_of(simulator: SalesSimulator, scenario: Scenario) -> Episode:
    """An episode whose customer others can reuse. `make` looks through the packs on disk, which is slow."""
    return make("sales", scenario=blinded(scenario), **dict(simulator.options))


async def for_each(
    simulator: SalesSimulator,
    scenarios: Sequence[Scenario],
    work: Callable[[Scenario], Awaitable[list[Result]]],
) -> tuple[list[list[Result]], list[PocError]]:
    """`work` on each conversation, as many at once as the models allow. A failure gives an empty list."""
    failures: list[PocError] = []

    async def guarded(scenario: Scenario) -> list[Result]:
        try:
            return await work(scenario)
        except PlayerFailed as failure:
            failures.append(PocError(failure.message))
        except (ReaderFailed, providers.ProviderError) as failure:
            failures.append(failure)
        return []

    models = [*simulator.models(), simulator.chosen_reader.model]
    return await map_concurrently(guarded, scenarios, models), failures


async def _replay(episode: Episode, exchanges: Sequence[tuple[str, str]]) -> Replay:
    """Play the recorded agent's messages until the simulated customer decides or they run out."""
    words = []
    for said, real in exchanges:
        if episode.done:
            break
        await episode.astep({AGENT: Message(text=said)})
        if real and (last := episode.state.dialog[-1]).role == CUSTOMER:
            words.append((len(real.split()), len(last.text.split())))
    state = episode.state
    score = float(state.deal is not None) if episode.done else state.mind.engagement()
    terms = state.setting.terms
    price = None if state.deal is None or terms.assumed else state.deal / terms.list_price
    return Replay(state.deal is not None, score, words, state.turn, price)
