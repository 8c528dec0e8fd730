"""`poc exam`: score a reader on labelled texts."""

from __future__ import annotations

import asyncio
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from typer import Argument, Option

from poc.cli import flags
from poc.cli.output import Exit, print_json, say
from poc.errors import BadInput, Unknown
from poc.files.printable import line

if TYPE_CHECKING:
    from poc.game.reading_simulator import ReadingSimulator
    from poc.reading.cases import Case
    from poc.reading.exam import ExamResult
    from poc.reading.question import Question

    World = ReadingSimulator[Any, Any, Any]
    Paper = tuple[World, Question, list[Case]]

_CONFUSIONS_SHOWN, _CONFUSIONS_IN_JSON = 3, 10


def exam(
    reader: Annotated[str, Argument(metavar="READER", help="words, local, a provider/model or a plugin's.")],
    simulator: Annotated[
        str | None, Argument(metavar="[SIMULATOR]", help="Default: every one that reads text.")
    ] = None,
    cases: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your own cases: CSV or JSON with text and label."),
    ] = None,
    question: Annotated[str | None, Option(metavar="ID", help="Ask only this question.")] = None,
    limit: Annotated[
        int | None, Option(min=1, help="Use a random sample of this many cases per question.")
    ] = None,
    option: flags.Options = None,
    prices: flags.Prices = None,
    max_tokens: flags.MaxTokens = None,
    max_cost: flags.MaxCost = None,
    cache: flags.Cache = None,
    ship: Annotated[
        bool, Option("--ship", help="For a world's author: save the scores beside its cases.")
    ] = False,
    as_json: flags.AsJson = False,
) -> None:
    """Score a reader on each world's test cases, or on your own."""
    from poc.game.luck import Luck
    from poc.providers import ModelSession, ProviderError
    from poc.reading import ReaderFailed
    from poc.reading.exam import examine
    from poc.reading.scores import save_score

    if ship and (cases or limit or option):
        raise BadInput(
            "--ship saves scores on all of a world's own cases. Leave out --cases, --limit and --option."
        )
    session, rows = ModelSession(None, prices, max_tokens, max_cost, cache), []
    # What a reader prints must not end up among the JSON.
    with redirect_stdout(sys.stderr), session.active():
        worlds = _worlds(reader, simulator, flags.simulator_options(option))
        for world, asked, paper in _papers(worlds, question, cases):
            chosen, sample = world.chosen_reader, Luck("exam").shuffled(paper)[:limit] if limit else paper
            if chosen.model:
                session.check(chosen.model)
            chosen.load()
            try:
                with Console(stderr=True).status(f"Reading {len(sample):,} cases"):
                    result = asyncio.run(examine(chosen, asked, sample))
            except (ProviderError, ReaderFailed) as error:
                say(f"Error: {error}", "red", aside=True)
                raise typer.Exit(Exit.EPISODES_ERRORED) from None
            if not (cases or option):
                try:
                    save_score(chosen, asked, result, ship=ship)
                except (OSError, BadInput) as error:
                    if ship:
                        raise
                    say(f"The score was not saved for later reports: {error}", "yellow", aside=True)
            rows.append(_row(world, result))
    if as_json:
        print_json({"reader": reader, "questions": rows})
    else:
        _show(reader, rows, own_cases=cases is None)


def _worlds(reader: str, simulator: str | None, options: dict[str, Any]) -> list[World]:
    from poc.game.reading_simulator import ReadingSimulator
    from poc.game.simulator import SIMULATORS
    from poc.reading.reader import READERS

    reading = {rules.id: rules for rules in SIMULATORS.all() if issubclass(rules, ReadingSimulator)}
    if simulator and SIMULATORS.get(simulator).id not in reading:
        raise BadInput(f"{simulator} asks no questions about text. These do: {', '.join(reading) or 'none'}.")
    suited = READERS.get(reader).simulators if READERS.has(reader) else ()
    names = [simulator] if simulator else [name for name in reading if name in (suited or reading)]
    return [reading[name](**{**options, "reader": reader}) for name in names]


def _papers(worlds: list[World], only: str | None, file: Path | None) -> list[Paper]:
    """Each question to ask, with its world and its cases."""
    from poc.reading.cases import read_cases

    owners = {question: world for world in worlds for question in world.questions}
    questions = [question for question in owners if only in (None, question.id)]
    if only and not questions:
        raise Unknown.among("question", only, {question.id for question in owners})
    if file and questions:
        found = read_cases(file, list(owners), only)
    else:
        found = [pair for one in questions if one.cases for pair in read_cases(one.cases, [one])]
    if file and only and not found:
        raise BadInput(f"{file} has no cases for the question {only}.")
    if not found:
        raise BadInput("There are no test cases to score. Give your own with --cases FILE.")
    return [(owners[question], question, cases) for question, cases in found]


def _row(world: World, result: ExamResult) -> dict[str, Any]:
    import attrs
    from scipy.stats import binomtest

    interval = binomtest(result.right, result.cases).proportion_ci(method="wilson")
    return {
        "simulator": world.id,
        "question": result.question,
        "reader_version": world.chosen_reader.version,
        "right": result.right,
        "n": result.cases,
        "accuracy": result.right / result.cases,
        "ci": [float(interval.low), float(interval.high)],
        "confusions": [attrs.asdict(confusion) for confusion in result.confusions[:_CONFUSIONS_IN_JSON]],
    }


def _show(reader: str, rows: list[dict[str, Any]], *, own_cases: bool) -> None:
    for row in rows:
        low, high = row["ci"]
        score = f"{row['accuracy']:.1%} of {row['n']:,} right (95% interval {low:.1%} to {high:.1%})"
        say(f"{row['simulator']} {row['question']}: {score}", "bold")
        for wrong in row["confusions"][:_CONFUSIONS_SHOWN]:
            example = line(wrong["example"], 90)
            say(f'  {wrong["count"]:,} × {wrong["expected"]} read as {wrong["read"]}, such as "{example}"')
    source = " The cases come with each world; --cases FILE scores your own." if own_cases else ""
    say(f"Read by {reader}. A case is right only if it got exactly its labels.{source}", "dim")
