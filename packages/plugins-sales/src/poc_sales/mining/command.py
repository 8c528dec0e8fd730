"""The `poc mine` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from poc.cli import print_json, say
from poc_sales.cli import AsJson, format_counts, refuse_existing

_SHOWN = 5


def mine(
    sources: Annotated[
        list[str],
        Argument(metavar="SOURCE...", help="A pack, a scenario file, mysql, a results folder or a record."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the graph and the store go.")] = Path("mined"),
    exclude: Annotated[
        list[str] | None, Option(metavar="PACK", help="Learn nothing from its scenarios; repeatable.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace what was mined there before.")] = False,
    as_json: AsJson = False,
) -> None:
    """Learn a procedure graph and precedents from wins and losses."""
    from poc_sales.mining.output import summary_of, write_mined
    from poc_sales.mining.sources import cases_in
    from poc_sales.precedents.mined import GRAPH_FILE, STORE_FILE

    if not overwrite:
        refuse_existing(out / GRAPH_FILE, out / STORE_FILE)
    cases, left_out = cases_in(sources, exclude or ())
    names = ", ".join(Path(source).resolve().name for source in sources)
    write_mined(out, cases, f"Mined from {len(cases):,} conversations in {names}.")
    (print_json if as_json else _print)({"out": str(out), **summary_of(cases), "left_out": dict(left_out)})


def _print(summary: dict[str, Any]) -> None:
    say(
        "Wrote {out}: {precedents:,} precedents from {won:,} won and {lost:,} lost conversations. "
        "The move of {unrecognised_moves:,} was not recognised.".format_map(summary)
    )
    if summary["left_out"]:
        say("Left out: " + format_counts(summary["left_out"]))
    if not (summary["won"] and summary["lost"]):
        say("Warning: lift compares wins with losses, and these conversations all ended alike.", "yellow")
    elif rows := summary["lift"]:
        say("The highest and lowest lifts. They show what went with winning, which need not be its cause:")
        for row in [*rows[:_SHOWN], *rows[_SHOWN:][-_SHOWN:]]:
            say("  {lift:.2f}  {move} when {state} ({wins:,} of {n:,} won)".format_map(row))
    say("Next: poc run PACK 'planner[graph={out}]' 'strategist[store={out}]'".format_map(summary))
