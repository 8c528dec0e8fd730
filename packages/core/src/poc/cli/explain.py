"""`poc explain`: find the move at which an episode was lost."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from typer import Argument, Option

from poc.agents.arms import Arm, opponents, resolve_arm
from poc.agents.players import DEFAULT_TIMEOUT_S
from poc.cli import flags
from poc.cli.output import Exit, print_json, say
from poc.errors import BadInput
from poc.game.reading_simulator import load_reader, models_called
from poc.game.simulator import AnySimulator, known_seat
from poc.runner.config import RunConfig

if TYPE_CHECKING:
    from poc.episodes.episode import Episode

_SEEDS = 32
_DEFAULT_ARM = "heuristic"


def explain(
    file: Annotated[Path, Argument(metavar="EPISODE", help="A result, a record or an export.")],
    arm: Annotated[
        str, Option("--arm", metavar="ARM", help="The stronger arm, which plays on.")
    ] = _DEFAULT_ARM,
    seeds: Annotated[int, Option(min=1, max=10_000, help="How often to play on from each move.")] = _SEEDS,
    turns: Annotated[str | None, Option(metavar="A-B", help="Only the moves in these turns.")] = None,
    metric: Annotated[
        str | None, Option(help="wins, return or a measure. Default: wins, if the game has winning.")
    ] = None,
    seat: Annotated[str | None, Option(help="Whose moves. Default: the seat that was tested.")] = None,
    others: Annotated[
        str | None, Option(metavar="ARM", help="The arm in the other seats. Default: as in the episode.")
    ] = None,
    model: flags.Model = None,
    prices: flags.Prices = None,
    max_tokens: flags.MaxTokens = None,
    max_cost: flags.MaxCost = None,
    cache: flags.Cache = None,
    timeout: Annotated[float, Option(help="Seconds that a player has for one move.")] = DEFAULT_TIMEOUT_S,
    simulator: flags.SimulatorFile = None,
    as_json: flags.AsJson = False,
) -> None:
    """Find an episode's turning point: the move after which a stronger arm can least save it."""
    from rich.progress import Progress

    from poc.cli import explanation
    from poc.episodes.create import replay
    from poc.episodes.jsonl import read_episode
    from poc.game.record import Record
    from poc.runner import explain as forks
    from poc.runner.local import run_in_new_loop

    if file.is_dir():
        raise BadInput(f"{file} is a folder. Name one result in it: `poc report` lists examples of losses.")
    stored, among = read_episode(file), _turns(turns)
    if stored.get("outcome") == "error" and "ingested_from" not in stored:
        raise BadInput(f"{file} ended in an error, which is not a loss. `poc replay` shows the cause.")
    record = Record.read(stored)
    caps = {"prices": prices, "max_tokens": max_tokens, "max_cost": max_cost, "cache": cache}
    config = RunConfig.of(model=model, timeout=timeout, **caps)
    # What an engine prints must not end up among the JSON.
    with redirect_stdout(sys.stderr), config.session().active() as session:
        episode = replay(record, simulator=simulator)
        rules = episode.simulator
        seat = known_seat(rules, seat or stored.get("seat") or rules.seats[0])
        if arm == _DEFAULT_ARM and arm not in rules.policies:
            raise BadInput(f"{rules.id} has no policy named {arm}. Name a strong arm with --arm.")
        arms = {**_others(rules, seat, stored, others), seat: resolve_arm(arm, rules, seat)}
        for name in models_called(rules):
            session.check(name)
        load_reader(rules)
        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Playing on")
            work = forks.explain(
                episode,
                seat,
                arms,
                metric=_metric(metric, episode, seat),
                seeds=seeds,
                turns=among,
                timeout=timeout,
                on_fork=lambda played, planned: bar.update(task, completed=played, total=planned),
            )
            found = run_in_new_loop(work)
    shown = explanation.Shown(found, episode, stored, seat, arms[seat], seeds)
    if as_json:
        print_json(shown.as_json())
    else:
        shown.print()
    if found.errors:
        first = found.errors[0]
        failed = f"{len(found.errors):,} of {found.forks:,} forks ended in an error"
        say(f"{failed}, and are left out. The first ({first.kind}): {first.message}", "red", aside=True)
        raise typer.Exit(Exit.EPISODES_ERRORED)


def _turns(text: str | None) -> range | None:
    if text is None:
        return None
    if not (typed := re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", text)):
        raise BadInput(f"Cannot read the turns {text!r}. Write one turn, or the first and the last: 3-9.")
    return range(int(typed[1]), int(typed[2] or typed[1]) + 1)


def _metric(asked: str | None, episode: Episode, seat: str) -> str:
    """The metric. A mistyped one is refused before any fork is paid for."""
    from poc.stats.metric import Metric
    from poc.store.result import Score

    if not (outcome := episode.outcome(seat)):
        return asked or episode.simulator.metric
    if asked == "wins" and outcome.won is None:
        raise BadInput("Nobody won or lost this episode. Use --metric return.")
    if asked:
        Metric.of(asked, [Score(scenario_id="", outcome="finished", measures=dict(outcome.measures))])
    return asked or ("return" if outcome.won is None else "wins")


def _others(rules: AnySimulator, seat: str, stored: Mapping[str, Any], given: str | None) -> dict[str, Arm]:
    """The players of the other seats. A result holds enough to rebuild only the simulator's own policies."""
    config = stored.get("config")
    if given or not isinstance(config, dict) or "engine" not in config:
        return opponents(rules, [seat], given)
    arms = {}
    for other, player in {**config.get("others", {}), config.get("seat"): config["engine"]}.items():
        if other != seat:
            if player.get("source") or player.get("id") not in rules.policies:
                raise BadInput(
                    f"{player.get('id')} played {other}. Name it, or a stand-in, with --others ARM."
                )
            arms[other] = resolve_arm(player["id"], rules, other)
    return arms
