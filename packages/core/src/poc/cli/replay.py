"""`poc replay`: show a recorded episode and verify it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from poc.cli import flags
from poc.cli.output import Exit, print_json, say
from poc.errors import BadInput

if TYPE_CHECKING:
    from poc.game.record import Record, RecordedEvent

_CALL_CHARS = 600


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A result, a record or an export.")],
    as_json: flags.AsJson = False,
    simulator: flags.SimulatorFile = None,
) -> None:
    """Show an episode, and check that its moves lead to the same result again."""
    from poc.episodes import create
    from poc.episodes.jsonl import read_episode
    from poc.game.record import Record
    from poc.game.replaying import Diverged

    stored = read_episode(file)
    record = Record.read(stored)
    problem = None
    try:
        create.replay(record, simulator=simulator)
    except BadInput as error:
        problem = error
    if as_json:
        checked = {"verified": not problem, "problem": problem and str(problem)}
        print_json({**checked, "record": record.model_dump(mode="json")})
    else:
        _show(record)
        _show_calls("The failed turn", stored.get("failed_turn"))
        for rejected in stored.get("failed_turn", {}).get("rejected", []):
            say(f"Rejected: {rejected['text']!r}. {rejected['reason']}", "yellow")
        if failure := stored.get("error"):
            say(f"Error ({failure['kind']}): {failure['message']}", "red")
        if problem:
            say(f"Not verified. {problem}", "red")
        else:
            say("Verified: it plays out the same.", "green")
    if problem:
        raise typer.Exit(Exit.GATE_FAILED if isinstance(problem, Diverged) else Exit.BAD_INPUT)


def _show(record: Record) -> None:
    say(f"{record.simulator} (rules {record.rules_version}), seed {record.seed}", "bold")
    show_events(record.opening)
    for number, turn in enumerate(record.turns, 1):
        for seat, text in turn.said.items():
            _show_calls(seat, turn.notes.get(seat))
            say(f"{number:>3} {seat}: {text or '(no words)'}")
        show_events(turn.events)
        for seat, terms in turn.rewards.items():
            if paid := ", ".join(f"{term} {value:+.3g}" for term, value in terms.items() if value):
                say(f"    reward for {seat}: {paid}", "dim")
    for seat, outcome in record.outcomes.items():
        total = sum(sum(turn.rewards.get(seat, {}).values()) for turn in record.turns)
        say(ending(seat, outcome.reason, outcome.won, total), "bold")


def _show_calls(seat: str, note: object) -> None:
    from poc.agents.tools.recorded import calls_in, describe_call

    for call in calls_in(note):
        text = describe_call(call)
        more = f"... ({len(text):,} characters; --json has all)" if len(text) > _CALL_CHARS else ""
        say(f"    {seat} calls {text[:_CALL_CHARS]}{more}", "cyan")


def show_events(events: Iterable[RecordedEvent]) -> None:
    for event in events:
        if event.text:
            say(f"    {f'{event.seat}: ' if event.kind == 'message' else ''}{event.text}", "dim")


def ending(seat: str, reason: str, won: bool | None, total: float) -> str:
    return f"{seat} {'finished' if won is None else 'won' if won else 'lost'} ({reason}), return {total:.3g}"
