"""What each recorded conversation shows about its customer."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from poc.reading import Answer
from poc_sales.calibration.concurrency import map_concurrently
from poc_sales.customer.tuning import TUNING
from poc_sales.fitting.haggling import Haggling, haggling_of
from poc_sales.rules.opening import surest
from poc_sales.rules.sensing import awaited
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.rules.view import AGENT
from poc_sales.scenario import Scenario


class Evidence(NamedTuple):
    scenario: Scenario
    won: bool
    haggling: Haggling
    answered: dict[str, bool]
    """Each concern that the customer raised, and whether the agent's next message answered it."""
    patience_spent: float
    """The agent's turns, counted as the rules count them: less for one with a cut or an answer."""
    left: bool
    """Whether the customer ended it without a deal: by its last word, or by ignoring a question."""


async def gather_evidence(simulator: SalesSimulator, scenarios: Sequence[Scenario]) -> list[Evidence]:
    return await map_concurrently(partial(_evidence, simulator), scenarios, [simulator.chosen_reader.model])


async def _evidence(simulator: SalesSimulator, scenario: Scenario) -> Evidence:
    haggling = haggling_of(scenario)
    turns, credits = haggling.turns, simulator.population.credits
    replies = [at for at, turn in enumerate(turns) if turn.role == AGENT and at]

    def summed_up(objections: list[Answer], answers: list[Answer]) -> Evidence:
        answered: dict[str, bool] = {}
        progress = set(haggling.cuts)
        for at, raised, given in zip(replies, objections, answers, strict=True):
            if raised:
                concern, offered = surest(raised), [*given, *(["cut"] if at in haggling.cuts else [])]
                is_answer = any(credits[concern].get(name, 0) >= TUNING.answering.settled for name in offered)
                answered[concern] = answered.get(concern, False) or is_answer
                progress |= {at} if is_answer else set()
        idle = sum(turn.role == AGENT for turn in turns) - len(progress)
        spent = idle * TUNING.patience.idle + len(progress) * TUNING.patience.progress
        won = scenario.real_outcome == "won"
        left = not won and (turns[-1].role != AGENT or "?" in turns[-1].text)
        return Evidence(scenario, won, haggling, answered, spent, left)

    asked = [
        (simulator.asks.objection, [turns[at - 1].text for at in replies]),
        (simulator.asks.answer, [turns[at].text for at in replies]),
    ]
    evidence: Evidence = await awaited(simulator.read(asked, summed_up))
    return evidence
