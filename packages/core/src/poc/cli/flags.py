"""Flags that several commands share."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from poc.agents.arms import literal
from poc.files.pairs import parse_pairs
from poc.game.reading_simulator import load_reader, models_called
from poc.providers import ModelSession
from poc.runner.config import RunConfig
from poc.runner.plan import Plan, make_plan
from poc.scenarios.resolve import Target, resolve_target

TargetName = Annotated[
    str, Argument(metavar="PACK_OR_FILE", help="A pack, a simulator (id or file.py:Name) or a scenario file.")
]
_METAVARS = {
    "out": "DIR",
    "cache": "DIR",
    "prices": "FILE",
    "checks": "FILE",
    "model": "P/M",
    "others": "ARM",
    "scheduler": "ADDRESS",
}


def _flag(setting: str, help: str | None = None) -> Any:
    """The command-line option for a field of `RunConfig`."""
    name, help = f"--{setting.replace('_', '-')}", help or RunConfig.model_fields[setting].description
    return Option(name, metavar=_METAVARS.get(setting), help=help)


Seed = Annotated[int, _flag("seed")]
Seat = Annotated[str | None, _flag("seat")]
Others = Annotated[str | None, _flag("others")]
Model = Annotated[str | None, _flag("model")]
Customer = Annotated[str | None, Option(metavar="rules|P/M", help="Short for --option customer=...")]
Voice = Annotated[
    str | None,
    Option(metavar="P/M", help="A model to word the customer's replies. Short for --option voice=..."),
]
Domain = Annotated[
    str | None, Option(metavar="NAME|FILE", help="The line of business. Short for --option domain=...")
]
Reader = Annotated[
    str | None, Option(metavar="words|local|P/M", help="What reads text. Short for --option reader=...")
]
Checks = Annotated[Path | None, _flag("checks")]
Prices = Annotated[Path | None, _flag("prices")]
MaxTokens = Annotated[int | None, _flag("max_tokens")]
MaxCost = Annotated[float | None, _flag("max_cost")]
Cache = Annotated[Path | None, _flag("cache")]
SimulatorId = Annotated[str | None, _flag("simulator")]
SimulatorFile = Annotated[
    str | None, Option("--simulator", metavar="FILE.py:NAME", help="The simulator, if it is not installed.")
]
Options = Annotated[
    list[str] | None,
    Option(
        "--option", metavar="NAME=VALUE", help="A simulator option; repeatable. `poc plugins` lists them."
    ),
]
Metric = Annotated[str | None, _flag("metric")]
By = Annotated[
    list[str] | None, Option(metavar="FIELD", help="Slice by this attribute of the scenarios; repeatable.")
]
AsJson = Annotated[bool, Option("--json", help="Print only JSON.")]
Markdown = Annotated[bool, Option("--markdown", help="Print only Markdown, for a pull request.")]
Html = Annotated[Path | None, Option(metavar="FILE", help="Also write the report as one web page.")]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Also write one row per episode.")]
FailIfWorse = Annotated[
    bool,
    Option(
        "--fail-if-worse",
        help="Exit with 1 if an arm is significantly worse than its reference, and 2 if it has none.",
    ),
]


def simulator_options(
    pairs: list[str] | None,
    customer: str | None = None,
    reader: str | None = None,
    *,
    voice: str | None = None,
    domain: str | None = None,
) -> dict[str, Any]:
    """`--option NAME=VALUE` and the flags that are short for it, as keywords for a simulator."""
    short = {"customer": customer, "reader": reader, "voice": voice, "domain": domain}
    typed = parse_pairs([*(pairs or []), *(f"{name}={value}" for name, value in short.items() if value)])
    return {name: literal(value) for name, value in typed.items()}


def checked_plan(
    name: str, simulator: str | None, options: dict[str, Any], session: ModelSession, **settings: Any
) -> tuple[Target, Plan]:
    """Resolve a target and plan it, checking that the models which the simulator calls are usable."""
    target = resolve_target(name, simulator, options)
    plan = make_plan(target, RunConfig.of(**settings))
    for model in models_called(target.simulator):
        session.check(model)
    load_reader(target.simulator)
    return target, plan


def with_run_settings(
    command: Callable[..., None], without: Collection[str] = (), helps: Mapping[str, str] | None = None
) -> Callable[..., None]:
    """Replace a command's `**settings` with one option for each field of `RunConfig`."""
    signature = inspect.signature(command, eval_str=True)
    target, arms, *own, _ = signature.parameters.values()
    only = inspect.Parameter.KEYWORD_ONLY
    settings = [
        inspect.Parameter(
            name,
            only,
            default=field.default,
            annotation=Annotated[field.annotation, _flag(name, (helps or {}).get(name))],
        )
        for name, field in RunConfig.model_fields.items()
        if name not in ("options", *without)
    ]
    command.__signature__ = signature.replace(parameters=[target, arms, *settings, *own])  # type: ignore[attr-defined]
    return command
