"""Runs a calibration: samples a pack's conversations and scores the customer on those it has not seen."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from poc import BadInput, Luck, PocError
from poc.providers import check_model
from poc_sales.calibration.conversations import Conversations, load_conversations
from poc_sales.calibration.detectors import on_conversations
from poc_sales.calibration.next_move import forecasts
from poc_sales.calibration.replay import Replay, exchanges_of, replay_all
from poc_sales.calibration.scores import CustomerScore, NextMove, auc_of, mean_of
from poc_sales.calibration.stored import Calibration, CalibrationKey, calibrations_in
from poc_sales.customer.profile import BARGAINING, DEFAULT
from poc_sales.fitting import estimates
from poc_sales.fitting.evidence import gather_evidence
from poc_sales.fitting.haggling import fingerprint, haggling_of
from poc_sales.fitting.procedure import LEAST_CHATS, fit_profile, profile_of, with_profile
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.scenario import Scenario

FOLDS = 5
_RULE_REPEATS = 5
"""The default number of replays where they cost no model calls."""

Part = tuple[SalesSimulator, Sequence[Scenario]]


class Calibrated(NamedTuple):
    calibration: Calibration
    folder: Path | None
    """The pack's folder. None for a scenario file or a source."""
    left_out: Counter[str]
    failures: list[str]


def calibrate_pack(
    name: str,
    options: Mapping[str, Any],
    *,
    seed: int = 0,
    repeats: int | None = None,
    limit: int | None = None,
) -> Calibrated:
    """Calibrate on a pack. `limit` takes a random sample, since exports are often sorted by outcome."""
    pack = load_conversations(name, options)
    simulator, left_out = pack.simulator, pack.left_out
    if pack.folder:
        calibrations_in(pack.folder)  # a damaged file should not cost a whole run
    for model in simulator.models():
        check_model(model)
    seen = set(simulator.options.numbers.fitted_on.hashes.split())
    unseen = [scenario for scenario in pack.usable if fingerprint(scenario) not in seen]
    is_crossed = len(unseen) < min(LEAST_CHATS, len(pack.usable) / 2)
    if not is_crossed:
        left_out["that the profile was fitted on"] = len(pack.usable) - len(unseen)
    sample = sorted(pack.usable if is_crossed else unseen, key=lambda s: Luck(seed).seed(s.opp_id))[:limit]
    times = repeats or (1 if simulator.models() else _RULE_REPEATS)

    async def scored() -> tuple[CustomerScore, NextMove, list[str]]:
        parts = await _folds(pack, sample, seed) if is_crossed else [(simulator, sample)]
        return await _score(parts, seed, times)

    customer, next_move, failures = asyncio.run(scored())
    calibration = Calibration(
        setup=CalibrationKey.of(simulator, pack.rows),
        seed=seed,
        repeats=times,
        folds=FOLDS if is_crossed else None,
        customer=customer,
        next_move=next_move,
        detectors=on_conversations(sample, simulator),
    )
    return Calibrated(calibration, pack.folder, +left_out, failures)


async def _folds(pack: Conversations, sample: Sequence[Scenario], seed: int) -> list[Part]:
    """Split the sample, and give each part a profile that is fitted afresh on the rest of the pack."""
    simulator, least = pack.simulator, LEAST_CHATS * FOLDS // (FOLDS - 1) + 1
    if len(pack.usable) < least:
        raise BadInput(
            f"The profile was fitted on these conversations, and {len(pack.usable)} are too few to "
            f"cross-validate. Calibrate on others, or on at least {least}."
        )
    evidence, parts = await gather_evidence(simulator, pack.usable), list[Part]()
    for held in filter(None, (sample[fold::FOLDS] for fold in range(FOLDS))):
        hidden = set(map(id, held))
        rest = [chat for chat in evidence if id(chat.scenario) not in hidden]
        if simulator.options.profile == DEFAULT:
            numbers = estimates.estimate(estimates.estimators(rest, ()), np.ones(len(rest)))
            profile = profile_of(
                {place: value for place, value in numbers.items() if place.startswith(BARGAINING)}
            )
        else:
            profile = await fit_profile(simulator, rest, seed, with_intervals=False)
        parts.append((with_profile(simulator, profile), held))
    return parts


async def _score(parts: Sequence[Part], seed: int, repeats: int) -> tuple[CustomerScore, NextMove, list[str]]:
    """A conversation in which a model fails is left out."""
    cases: list[tuple[Scenario, list[Replay]]] = []
    offers: list[tuple[float, bool]] = []
    failures: list[PocError] = []
    for simulator, scenarios in parts:
        replays, failed = await replay_all(simulator, scenarios, seed, repeats)
        played = [(scenario, runs) for scenario, runs in zip(scenarios, replays, strict=True) if runs]
        found, more = (
            await forecasts(simulator, [s for s, _ in played], seed, repeats) if played else ([], [])
        )
        cases += played
        offers += found
        failures += failed + more
    if not cases:
        raise PocError(f"The customer failed in every conversation: {failures[0]}")
    return _figures(cases, len(failures)), NextMove.of(offers), list(map(str, failures))


def _figures(played: Sequence[tuple[Scenario, list[Replay]]], errors: int) -> CustomerScore:
    cases = [(scenario.real_outcome == "won", runs) for scenario, runs in played]
    runs = [run for _, runs in cases for run in runs]
    real, simulated = fmean(won for won, _ in cases), fmean(run.accepted for run in runs)
    scores = [(won, fmean(run.score for run in runs)) for won, runs in cases]
    auc, auc_ci = auc_of([s for won, s in scores if won], [s for won, s in scores if not won])
    words = [pair for run in runs for pair in run.words] or [(0, 0)]
    deals = [haggling_of(scenario) for scenario, _ in played]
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
        real_final_price=mean_of(
            [
                deal.final_price / deal.terms.list_price
                for deal in deals
                if deal.final_price and not deal.terms.assumed
            ]
        ),
        simulated_final_price=mean_of([run.price for run in runs if run.price is not None]),
        real_turns=mean_of([len(exchanges_of(scenario)) for scenario, _ in played]),
        simulated_turns=mean_of([run.turns for run in runs]),
    )
