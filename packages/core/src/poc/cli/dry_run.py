"""How `poc run --dry-run` presents its estimate."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from poc.cli.output import print_json, print_table, say
from poc.files.printable import line
from poc.report import markdown as md
from poc.report.tables import TextTable
from poc.report.text import Units, count


def present_estimate(estimate: Mapping[str, Any], *, as_json: bool, markdown: bool) -> None:
    if as_json:
        print_json(estimate)
        return
    rows = [_row(name, arm) for name, arm in [*estimate["arms"].items(), ("total", estimate)]]
    header = ["arm", "episodes", "calls", "tokens", "cost", "basis"]
    sizes = f"{count(estimate['scenarios'], 'scenario')}, {count(estimate['repeats'], 'repeat')}"
    table = TextTable(f"Dry run of {line(estimate['title'])}: {sizes}", header, rows, words=(0, 5))
    said = [estimate["power"], *(f"Note: {note}" for note in estimate["notes"])]
    said.append(f"No model or agent was called. Results would go to {estimate['directory']}.")
    if markdown:
        print("\n\n".join([md.table(table), *map(md.escaped, said)]))
        return
    print_table(table)
    say("\n" + "\n".join(said))


def _row(name: str, spend: Mapping[str, Any]) -> list[str]:
    cost = "unpriced" if spend["cost"] is None else Units(False, 2).level(spend["cost"])
    left = f"{spend['to_play']:,} of " if spend["to_play"] < spend["episodes"] else ""
    counts = spend["calls"], spend["input_tokens"] + spend["output_tokens"]
    return [
        line(name),
        f"{left}{spend['episodes']:,}",
        *(f"{n:,}" for n in counts),
        cost,
        spend.get("basis", ""),
    ]
