"""`poc ingest`: add transcripts that another tool made to a results folder."""

from __future__ import annotations

import math
import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from poc.cli import flags
from poc.cli.output import print_json, say
from poc.errors import BadInput

_FILE = "JSON Lines of OpenAI messages, a tau-bench or tau2-bench result file, or an Inspect log."


def ingest(
    file: Annotated[Path, Argument(metavar="FILE", help=_FILE)],
    out: Annotated[Path, Option(metavar="DIR", help="The results folder. It may hold other arms.")],
    label: Annotated[
        str | None, Option(metavar="NAME", help="The arm's name. Default: the model's, or the file's.")
    ] = None,
    id_field: Annotated[
        str | None, Option("--id", metavar="FIELD", help="JSON Lines: the field that arms are paired by.")
    ] = None,
    score: Annotated[
        str | None, Option(metavar="FIELD", help="The field, or Inspect's scorer, that gives the score.")
    ] = None,
    win_at: Annotated[
        float | None,
        Option(metavar="SCORE", help="The least score that wins. Default: 1, on a scale of 0 to 1."),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the arm's earlier results.")] = False,
    as_json: flags.AsJson = False,
) -> None:
    """Add finished transcripts from another tool to a results folder, as one arm."""
    from poc.report.text import count
    from poc.store.ingest import arm

    if win_at is not None and not math.isfinite(win_at):
        raise BadInput(f"--win-at must be a number, not {win_at}.")
    added = arm.ingest(
        file, out, label=label, id_field=id_field, score_field=score, win_at=win_at, overwrite=overwrite
    )
    outcomes = Counter(score.outcome for score in added.scores)
    episodes, scenarios = len(added.scores), len({score.scenario_id for score in added.scores})
    if as_json:
        where = {"arm": added.label, "format": added.format, "folder": str(added.folder)}
        sizes = {"episodes": episodes, "scenarios": scenarios, "outcomes": outcomes}
        print_json({"format_version": 1, **where, **sizes, "notes": added.notes})
        return
    endings = ", ".join(
        count(n, name) if name == "error" else f"{n:,} {name}" for name, n in outcomes.items()
    )
    size = f"{count(episodes, 'episode')} of {count(scenarios, 'scenario')}"
    say(f"Added {added.label} ({added.format}): {size}, {endings}.")
    for note in added.notes:
        say(f"Note: {note}", "yellow")
    say(f"Next: poc report {shlex.quote(str(out))}", "dim")
