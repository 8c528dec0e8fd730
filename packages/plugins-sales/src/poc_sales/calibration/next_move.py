"""Puts each real offer to the simulated customer, after the real chat that led up to it."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import attrs

from poc import Episode, Luck, PocError, providers
from poc_sales.calibration.replay import blinded, for_each, template_of
from poc_sales.customer.mind import draw_mind
from poc_sales.fitting.haggling import haggling_of
from poc_sales.rules.options import RULES
from poc_sales.rules.sensing import awaited
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.rules.state import seed_messages_of
from poc_sales.rules.view import AGENT, Line, Message
from poc_sales.scenario import Scenario

_CUSTOMERS = 40
"""How many rule customers hear each offer. They are the same for every offer, so luck ranks none higher."""


async def forecasts(
    simulator: SalesSimulator, scenarios: Sequence[Scenario], seed: int, repeats: int
) -> tuple[list[tuple[float, bool]], list[PocError]]:
    """For each offer, the simulated chance of a yes and whether the real customer took it. Then failures."""
    template = template_of(simulator, scenarios[0])

    async def offers(scenario: Scenario) -> list[tuple[float, bool]]:
        haggling, found = haggling_of(scenario), []
        for offer in haggling.offers:
            so_far = _opened_with(scenario, haggling.turns[: offer.turn])
            move = {AGENT: Message(text=haggling.turns[offer.turn].text)}
            if simulator.options.customer == RULES:
                chance = await _by_rules(simulator, so_far, move, offer.price, seed)
            else:
                chance = fmean([await _by_model(template, so_far, move, seed + n) for n in range(repeats)])
            found.append((chance, offer.accepted))
        return found

    found, failures = await for_each(simulator, scenarios, offers)
    return [pair for pairs in found for pair in pairs], failures


def _opened_with(scenario: Scenario, lines: Sequence[Line]) -> dict[str, Any]:
    return blinded(scenario) | {"seed_messages": seed_messages_of(lines), "seed_dialog_cut_idx": len(lines)}


async def _by_rules(
    simulator: SalesSimulator, so_far: dict[str, Any], move: dict[str, Message], price: float, seed: int
) -> float:
    state, chances = simulator.reset(so_far, seed), []
    inputs = await awaited(simulator.sense(state, move))
    persona, terms = Scenario.model_validate(so_far).persona, state.setting.terms
    hard = simulator.options.hard_customer
    for number in range(_CUSTOMERS):
        mind, leanings = draw_mind(persona, terms, hard, simulator.population, Luck(seed, "offers", number))
        mind.price = max(mind.price, price)  # the question is this offer, even if an earlier one was better
        chances.append(
            simulator.step(attrs.evolve(state, mind=mind, leanings=leanings), move, inputs).state.mind.chance
        )
    return fmean(chances)


async def _by_model(template: Episode, so_far: dict[str, Any], move: dict[str, Message], seed: int) -> bool:
    episode = Episode(template.simulator, so_far, seed, template.players)
    with providers.cache_scope(f"calibrate/{so_far['opp_id']}/offers/{seed}"):
        await episode.astep(move)
    return episode.state.deal is not None
