"""`poc history`: plot an arm over runs."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from poc.cli import flags
from poc.cli.output import print_json, print_table, say
from poc.cli.report import require_one_format
from poc.store.folder import DEFAULT_RESULTS

_HELP = f"Results folders or folders of them (default: ./{DEFAULT_RESULTS}), and arms (default: all)."


def history(
    names: Annotated[list[str] | None, typer.Argument(metavar="[DIR]... [ARM]...", help=_HELP)] = None,
    arm: Annotated[
        list[str] | None, typer.Option(help="An arm to show, even if a folder has its name; repeatable.")
    ] = None,
    metric: flags.Metric = None,
    as_json: flags.AsJson = False,
    markdown: flags.Markdown = False,
    html: flags.Html = None,
) -> None:
    """Plot each arm's score over stored runs, oldest first, and mark the significant changes."""
    from poc.report import markdown as md
    from poc.report import page
    from poc.report.history import HISTORY_FORMAT
    from poc.report.report import save
    from poc.runner.history import read_history

    require_one_format(as_json, markdown)
    folders = [name for name in names or () if os.path.isdir(name)]  # noqa: PTH112 - never raises for an odd name
    arms = [*(arm or ()), *(name for name in names or () if name not in folders)]
    series, notes = read_history([*map(Path, folders or [DEFAULT_RESULTS])], arms, metric)
    if as_json:
        print_json(
            {"format_version": HISTORY_FORMAT, "series": [s.as_dict() for s in series], "notes": notes}
        )
    else:
        for one in series:
            if markdown:
                remarks = "".join(f"- {md.escaped(remark)}\n" for remark in one.remarks())
                print(f"{md.table(one.table(drawn=False))}\n\n{remarks}")
            else:
                print_table(one.table(drawn=True))
                say("".join(f"{remark}\n" for remark in one.remarks()), "dim")
        for note in notes:
            say(f"Note: {note}", "yellow", aside=True)
    if html:
        say(f"Wrote {save(html, page.history(series, notes).encode())}", aside=True)
