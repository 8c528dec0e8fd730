"""Rebuilds the strategist's bundled precedent store from self-play.

The customers are generated with other seeds than the benchmark's. The agent picks evenly among the moves that
the graph allows, so that a move's lift is not an echo of which customers it was tried on.
"""

from __future__ import annotations

import argparse
import asyncio
from functools import partial
from pathlib import Path
from typing import Any

from sales_scenarios.generate import SEED, generate

import poc
from poc import Luck
from poc_sales.engines.gates import pass_gates
from poc_sales.engines.graph import bundled_graph
from poc_sales.engines.planner import GATES
from poc_sales.engines.situation import SalesSituation
from poc_sales.engines.state import estimate
from poc_sales.engines.wording import from_templates
from poc_sales.mining.steps import case_of_record, identity_of
from poc_sales.precedents.build import write_store
from poc_sales.precedents.cases import Case
from poc_sales.precedents.mined import BUNDLED_STORE


class Explorer:
    async def produce(
        self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]], business_rules: str = ""
    ) -> tuple[str, dict[str, Any]]:
        situation = SalesSituation.of(opp_meta, dialog_history, business_rules)
        luck = Luck(0, opp_meta["id"], len(dialog_history))
        moves = sorted(bundled_graph().weights(estimate(situation)), key=luck.seed)
        draft, _ = await pass_gates(partial(from_templates, moves, situation, None), GATES, situation)
        return draft.text, {"primary_strategy": draft.move}


async def self_play(rounds: int) -> list[Case]:
    benchmark = {key for row in generate(SEED) for key in identity_of(row)}
    cases: list[Case] = []
    for seed in range(SEED + 1, SEED + 1 + rounds):
        for scenario in generate(seed):
            if benchmark.isdisjoint(filter(None, identity_of(scenario))):
                episode = poc.make(
                    "sales", scenario=scenario, seed=seed, players={"agent": Explorer()}, domain="sales"
                )
                while not episode.done:
                    await episode.astep()
                cases += filter(None, [case_of_record(episode.record())])
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the bundled precedent store.")
    parser.add_argument("--rounds", type=int, default=20, help="Sets of 112 customers to play.")
    parser.add_argument("--out", type=Path, default=BUNDLED_STORE)
    args = parser.parse_args()
    cases = asyncio.run(self_play(args.rounds))
    origin = f"Synthetic: {len(cases):,} episodes of templates against the rule-based customer."
    write_store(args.out, cases, origin)
    steps, won = sum(len(case.steps) for case in cases), sum(case.won for case in cases)
    print(f"Wrote {args.out}: {steps:,} precedents from {len(cases):,} episodes, {won:,} of them won.")


if __name__ == "__main__":
    main()
