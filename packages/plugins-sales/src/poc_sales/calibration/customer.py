"""Sends the recorded agent's messages to the simulated customer, and compares it with the real one."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import Any, NamedTuple

from poc import Episode, Luck, PlayerFailed, PocError, make, providers
from poc.reading import ReaderFailed
from poc_sales.calibration.scores import CustomerScore, auc_of
from poc_sales.rules.options import MOST_TURNS
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.rules.state import recording_of
from poc_sales.rules.terms import terms_of
from poc_sales.rules.view import AGENT, CUSTOMER, MAX_MESSAGE_CHARS, Message
from poc_sales.scenario import QUOTE_ANCHOR, Scenario

_AT_ONCE = 32
"""Conversations played together without a model, so that `local` can read them in batches."""


class ReplayResult(NamedTuple):
    accepted: bool
    score: float
    """How close the customer came to accepting, from 0 to 1."""
    words: list[tuple[int, int]]
    """For each turn, the word counts of the real reply and of the simulated one."""


def exchanges_of(scenario: Scenario) -> list[tuple[str, str]]:
    """Pairs of the agent's text and the customer's reply. Consecutive messages from one side are joined."""
    lines = [line for line in recording_of(scenario) if line.text.strip()]
    runs = [
        (role, "\n".join(line.text for line in run)) for role, run in groupby(lines, lambda line: line.role)
    ]
    if runs and runs[0][0] == CUSTOMER:
        del runs[0]  # it answers nothing
    texts = [text for _, text in runs]
    said = [text[:MAX_MESSAGE_CHARS] for text in texts[::2]]
    return list(zip(said, texts[1::2], strict=False))[:MOST_TURNS]


def blinded(scenario: Scenario) -> dict[str, Any]:
    """The scenario without its messages and outcome, so that the simulated customer cannot see them."""
    terms = terms_of(scenario)
    price = {} if terms.assumed else {QUOTE_ANCHOR: terms.list_price}
    return {
        "opp_id": scenario.opp_id,
        "tenant": scenario.tenant,
        "attributes": scenario.attributes,
        "anchors": scenario.anchors | price,
        "voice_profile": scenario.voice_profile,
        "rng_seed": scenario.rng_seed,
    }


async def replay(template: Episode, scenario: Scenario, seed: int) -> ReplayResult:
    """Play the recorded agent's messages until the simulated customer decides or they run out."""
    episode = Episode(template.simulator, blinded(scenario), seed, template.players)
    accepted, score, words = False, 0.0, []
    for said, real in exchanges_of(scenario):
        if episode.done:
            break
        await episode.astep({AGENT: Message(text=said)})
        if (last := episode.state.dialog[-1]).role == CUSTOMER:
            words.append((len(real.split()), len(last.text.split())))
    for event in (event for turn in episode.record().turns for event in turn.events if event.kind == "score"):
        accepted, score = event.data["decision"] == "accept", event.data["score"]
    return ReplayResult(accepted, score, words)


async def score_customer(
    simulator: SalesSimulator, scenarios: Sequence[Scenario], *, seed: int, repeats: int
) -> tuple[CustomerScore, list[str]]:
    """The customer's score, and the errors of failed replays. A conversation with one is left out."""
    # `make` looks through the packs on disk, so it is called once and its customer is reused.
    template = make("sales", scenario=blinded(scenarios[0]), **simulator.options.model_dump())
    models = filter(None, [*simulator.models(), simulator.chosen_reader.model])
    at_once = min(map(providers.suggested_concurrency, models), default=_AT_ONCE)
    semaphore, failures = asyncio.Semaphore(at_once), []

    async def replays(number: int, scenario: Scenario) -> list[ReplayResult]:
        async with semaphore:
            played = []
            for repeat in range(repeats):
                with providers.cache_scope(f"calibrate/{number}/{seed}/{repeat}"):
                    try:
                        played.append(await replay(template, scenario, Luck(seed).seed("calibrate", repeat)))
                    except PlayerFailed as failure:
                        failures.append(failure.message)
                        return []
                    except (ReaderFailed, providers.ProviderError) as failure:
                        failures.append(str(failure))
                        return []
            return played

    played = await asyncio.gather(*(replays(number, scenario) for number, scenario in enumerate(scenarios)))
    cases = [(s.real_outcome == "won", runs) for s, runs in zip(scenarios, played, strict=True) if runs]
    if not cases:
        raise PocError(f"The customer failed in every conversation: {failures[0]}")
    return _figures(cases, len(failures)), failures


def _figures(cases: Sequence[tuple[bool, list[ReplayResult]]], errors: int) -> CustomerScore:
    real = fmean(won for won, _ in cases)
    simulated = fmean(run.accepted for _, runs in cases for run in runs)
    scores = [(won, fmean(run.score for run in runs)) for won, runs in cases]
    auc, auc_ci = auc_of([s for won, s in scores if won], [s for won, s in scores if not won])
    words = [pair for _, runs in cases for run in runs for pair in run.words] or [(0, 0)]
    return CustomerScore(
        n=len(cases),
        errors=errors,
        agreement=round(fmean(run.accepted == won for won, runs in cases for run in runs), 3),
        majority_baseline=round(max(real, 1 - real), 3),
        auc=auc,
        auc_ci=auc_ci,
        real_win_rate=round(real, 3),
        simulated_win_rate=round(simulated, 3),
        optimism_bias=round(simulated - real, 3),
        real_reply_words=round(fmean(pair[0] for pair in words), 1),
        simulated_reply_words=round(fmean(pair[1] for pair in words), 1),
    )
