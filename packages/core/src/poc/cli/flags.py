"""Flags that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from poc.players.arms import literal, parse_pairs

TargetName = Annotated[str, Argument(metavar="PACK_OR_FILE", help="A pack, a simulator or a scenario file.")]
Seed = Annotated[int, Option(help="Decides all luck.")]
Seat = Annotated[str | None, Option(help="The seat to take. Default: the simulator's first.")]
Others = Annotated[str | None, Option(metavar="ARM", help="Fills the other seats. Default: heuristic.")]
Model = Annotated[str | None, Option(metavar="P/M", help="The model that engines use. Default: POC_MODEL.")]
Customer = Annotated[str | None, Option(metavar="rules|P/M", help="Short for --option customer=...")]
SimulatorId = Annotated[str | None, Option(help="The simulator that a scenario file is for.")]
Options = Annotated[
    list[str] | None,
    Option(
        "--option", metavar="NAME=VALUE", help="A simulator option; repeatable. `poc plugins` lists them."
    ),
]
Metric = Annotated[str | None, Option(help="wins, return or a measure. Default: the simulator's.")]
AsJson = Annotated[bool, Option("--json", help="Print only JSON.")]
Html = Annotated[Path | None, Option(metavar="FILE", help="Also write the report as one web page.")]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Also write one row per episode.")]
FailIfWorse = Annotated[
    bool, Option("--fail-if-worse", help="Exit with 1 if an arm is significantly worse than the first.")
]


def simulator_options(pairs: list[str] | None, customer: str | None = None) -> dict[str, Any]:
    typed = parse_pairs([*(pairs or []), *([f"customer={customer}"] if customer else [])])
    return {name: literal(value) for name, value in typed.items()}
