"""Replays what the agent really said to the simulated customer, and compares the two customers."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import Any, NamedTuple

from poc import Episode, Luck, PlayerFailed, PocError, providers
from poc.episodes.create import seat_players
from poc.game.simulator import AnySimulator
from poc.providers.models import suggested_concurrency
from poc_sales.calibration.scores import CustomerScore, auc_of
from poc_sales.rules.options import MOST_TURNS
from poc_sales.rules.state import recording_of
from poc_sales.rules.terms import terms_of
from poc_sales.rules.view import AGENT, CUSTOMER, MAX_MESSAGE_CHARS, Message
from poc_sales.scenario import QUOTE_ANCHOR, Scenario


class Exchange(NamedTuple):
    said: str
    reply: str


class Replay(NamedTuple):
    accepted: bool
    score: float
    """How near to a yes the customer ended, from 0 to 1."""
    words: list[tuple[int, int]]
    """In the real and the simulated reply to each turn."""


def exchanges_of(scenario: Scenario) -> list[Exchange]:
    """Each run of the agent's messages that the customer answered. Any after their last word is dropped."""
    lines = [line for line in recording_of(scenario) if line.text.strip()]
    runs = [
        (role, "\n".join(line.text for line in run)) for role, run in groupby(lines, lambda line: line.role)
    ]
    if runs and runs[0][0] == CUSTOMER:
        del runs[0]  # it answers nothing
    texts = [text for _, text in runs]
    return [
        Exchange(said[:MAX_MESSAGE_CHARS], reply)
        for said, reply in zip(texts[::2], texts[1::2], strict=False)
    ][:MOST_TURNS]


def blinded(scenario: Scenario) -> dict[str, Any]:
    """The customer and the price, with no message and no outcome."""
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


async def replay(simulator: AnySimulator, scenario: Scenario, seed: int) -> Replay:
    """Until the simulated customer decides, or the recorded agent has nothing more to say."""
    episode = Episode(simulator, blinded(scenario), seed, seat_players(simulator, {}))
    accepted, score, words = False, 0.0, []
    for said, real in exchanges_of(scenario):
        if episode.done:
            break
        await episode.astep({AGENT: Message(text=said)})
        if (last := episode.state.dialog[-1]).role == CUSTOMER:
            words.append((len(real.split()), len(last.text.split())))
    for event in (event for turn in episode.record().turns for event in turn.events if event.kind == "score"):
        accepted, score = event.data["decision"] == "accept", event.data["score"]
    return Replay(accepted, score, words)


async def score_customer(
    simulator: AnySimulator, scenarios: Sequence[Scenario], *, seed: int, repeats: int
) -> tuple[CustomerScore, list[str]]:
    """The figures, and why replays failed. A conversation with a failed replay is left out, not lost."""
    at_once = min(map(suggested_concurrency, simulator.models()), default=1)
    turnstile, failures = asyncio.Semaphore(at_once), []

    async def replays(number: int, scenario: Scenario) -> list[Replay]:
        async with turnstile:
            played = []
            for repeat in range(repeats):
                with providers.cache_scope(f"calibrate/{number}/{seed}/{repeat}"):
                    try:
                        played.append(await replay(simulator, scenario, Luck(seed).seed("calibrate", repeat)))
                    except PlayerFailed as failure:
                        failures.append(failure.message)
                        return []
            return played

    played = await asyncio.gather(*(replays(number, scenario) for number, scenario in enumerate(scenarios)))
    cases = [(s.real_outcome == "won", runs) for s, runs in zip(scenarios, played, strict=True) if runs]
    if not cases:
        raise PocError(f"The customer failed in every conversation: {failures[0]}")
    return _figures(cases, len(failures)), failures


def _figures(cases: Sequence[tuple[bool, list[Replay]]], errors: int) -> CustomerScore:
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
