"""`poc tournament`: play every arm in every seat against every opponent."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from typing import Annotated, Any

import attrs
import typer
from typer import Argument, Option

from poc.cli import flags
from poc.cli.report import require_one_format
from poc.cli.run import (
    TARGET_HELP,
    Outcome,
    conclude,
    folder_for,
    is_experiment,
    play_with_progress,
    read_command,
)
from poc.errors import BadInput
from poc.scenarios.resolve import resolve_target

_AGAINST = "--against"
_ARMS_HELP = "An engine, a policy or file.py:Name, with optional [name=value]. LABEL=ARM gives it a label."
_AGAINST_HELP = (
    "The opponents: arms, or the simulator's options, such as profile=craigslist or voice=P/M. "
    "Default: the arms themselves or, in sales, the bundled customers."
)
_DRY_RUN_HELP = "Play nothing. Estimate the episodes, calls and cost."
_SEAT_HELP = "Play only this seat. Default: every seat."


@partial(flags.with_run_settings, without=("others", "until_decided"), helps={"seat": _SEAT_HELP})
def tournament(
    target: Annotated[str, Argument(metavar="PACK_OR_FILE", help=TARGET_HELP)],
    arms: Annotated[list[str] | None, Argument(metavar="ARM...", help=_ARMS_HELP)] = None,
    *,
    context: typer.Context,
    against: Annotated[list[str] | None, Option(_AGAINST, metavar="OPPONENT...", help=_AGAINST_HELP)] = None,
    customer: flags.Customer = None,
    voice: flags.Voice = None,
    reader: flags.Reader = None,
    domain: flags.Domain = None,
    option: flags.Options = None,
    by: flags.By = None,
    as_json: flags.AsJson = False,
    markdown: flags.Markdown = False,
    html: flags.Html = None,
    csv: flags.Csv = None,
    fail_if_worse: flags.FailIfWorse = False,
    dry_run: Annotated[bool, Option("--dry-run", help=_DRY_RUN_HELP)] = False,
    **settings: Any,
) -> None:
    """Rate arms in every seat against every opponent, and say whether their order holds."""
    from poc.runner.matches import plan_tournament
    from poc.runner.tournaments import play_tournament

    require_one_format(as_json, markdown)
    if against and not arms and not is_experiment(target):
        raise BadInput(f"Name the arms before {_AGAINST}, which takes every word up to the next flag.")
    options = flags.simulator_options(option, customer, reader, voice=voice, domain=domain)
    experiment, config = read_command(context, target, arms or [], settings, options)
    with redirect_stdout(sys.stderr), config.session().active():
        target_with = partial(resolve_target, experiment.target, config.simulator)
        planned = plan_tournament(target_with, experiment.arms, against, config)
        planned = attrs.evolve(planned, design=experiment.applied_to(planned.plan).design)
        planned.plan.check_attributes(by or ())
        directory = config.out or folder_for(target, planned.plan, "-tournament")
        if dry_run:
            from poc.runner.dry_run import of_tournament

            outcome: Outcome = of_tournament(planned, directory)
        else:
            plans, episodes = [one.plan for one in planned.matches], planned.episodes * len(planned.labels)
            outcome = play_with_progress(plans, episodes, directory, partial(play_tournament, planned))
    conclude(outcome, by, as_json=as_json, markdown=markdown, html=html, csv=csv, fail_if_worse=fail_if_worse)


def one_flag_per_opponent(argv: Sequence[str]) -> list[str]:
    """Rewrite `--against A B` as `--against A --against B`, since the parser gives a flag one value."""
    words: list[str] = []
    listing = False
    for word in argv:
        if word.startswith("-"):
            listing = word.partition("=")[0] == _AGAINST
        elif listing and words[-1] != _AGAINST:
            words.append(_AGAINST)
        words.append(word)
    return words
