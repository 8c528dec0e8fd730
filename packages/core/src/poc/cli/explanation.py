"""How `poc explain` shows what it found, in a terminal and as JSON."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from poc.agents.arms import Arm
from poc.cli.output import say
from poc.cli.replay import ending
from poc.episodes.episode import Episode
from poc.files.printable import line
from poc.report.text import Units, p_value
from poc.runner.explain import Explanation, MoveCost

EXPLANATION_FORMAT = 1
_LONGEST_QUOTE = 600


@attrs.frozen
class Shown:
    found: Explanation
    episode: Episode
    stored: Mapping[str, Any]
    seat: str
    arm: Arm
    seeds: int

    @property
    def _units(self) -> Units:
        return Units.of(self.found.metric)

    @property
    def _score(self) -> str:
        name = self.found.metric.name
        return "chance of winning" if name == "wins" else f"expected {line(name)}"

    @property
    def _stronger(self) -> str:
        return line(self.arm.label) + (
            " (privileged)" if self.arm.policy and self.arm.policy.privileged else ""
        )

    def summary(self) -> str:
        found, units = self.found, self._units
        if point := found.turning_point:
            return f"Turn {point.turn} is the turning point: {self._fall(point)}."
        if all(move.before is None for move in found.moves):
            return "No turning point: no pair of forks finished with a score."
        if point := found.largest_fall:
            advice = "Errors could overturn it." if point.change.withheld else "Try more --seeds."
            return (
                f"No clear turning point. The likeliest is turn {point.turn}: {self._fall(point)}. {advice}"
            )
        first = next(move for move in found.moves if move.before is not None)
        if found.metric.name == "wins" and not any(move.before for move in found.moves):
            why = f"{self._stronger} never wins from here either, so the scenario may be out of reach"
        else:
            why = (
                f"no move was worse than that of {self._stronger}, whose {self._score} from turn "
                f"{first.turn} is {units.level(first.before)}"
            )
        if self.stored.get("forfeit"):
            turn = self.episode.turn + 1
            return (
                f"No turning point before the forfeit at turn {turn}. `poc replay` shows what was rejected."
            )
        return f"No turning point: {why}. A stronger --arm may find one, or it came down to luck."

    def _fall(self, move: MoveCost) -> str:
        units, change = self._units, move.change
        interval = f"95% interval of the change {units.gaps(change.ci)}, " if change.ci else ""
        p = p_value(change.p).replace("<", "< ") if change.p < 0.001 else f"= {p_value(change.p)}"
        way = "fell" if self.found.metric.sign > 0 else "rose"
        levels = f"from {units.level(move.before)} to {units.level(move.after)}"
        return f"the {self._score} {way} {levels} ({interval}p {p})"

    def print(self) -> None:
        units, point = self._units, self.found.turning_point or self.found.largest_fall
        outcome = self.episode.outcome(self.seat)
        ended = f"{self.seat} did not finish"
        if outcome:
            ended = ending(self.seat, outcome.reason, outcome.won, self.episode.returns[self.seat])
        say(f"{self.stored.get('scenario_id') or self.episode.simulator.id}: {ended}", "bold")
        if self.seat == self.stored.get("seat") and (causes := self.stored.get("causes")):
            say(f"Cause: {'; '.join(causes)}")
        say(f"The {self._score} if {self._stronger} takes over just before and just after each move:\n")
        console = Console()
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="")
        for heading in ("turn", "before", "after", "change", "seeds"):
            table.add_column(heading, justify="right", no_wrap=True)
        table.add_column("move", no_wrap=True, max_width=max(10, console.width - 48))
        for move in self.found.moves:
            turn = f"{'> ' if move is point else ''}{move.turn}"
            cells = [turn, units.level(move.before), units.level(move.after), units.gap(move.change.diff)]
            table.add_row(
                *map(Text, [*cells, f"{len(move.change.gaps):,}", line(move.said, 300)]),
                style="bold" if move is point else "",
            )
        console.print(table)
        say(f"\n{self.summary()}", "bold")
        if point:
            for other, text in self._heard(point.turn):
                say(f"  {other} had said: {line(text, _LONGEST_QUOTE)}")
            say(f"  {self.seat} played: {line(point.said, _LONGEST_QUOTE)}")
            # A tool call can do what the words do not say.
            events = self.episode.record().turns[point.turn - 1].events
            for event in events:
                if event.seat == self.seat and event.text not in ("", point.said):
                    say(f"    {line(event.text, _LONGEST_QUOTE)}", "dim")
            say(f"  {self._stronger} would play: {line(point.instead, _LONGEST_QUOTE)}")

    def _heard(self, turn: int) -> list[tuple[str, str]]:
        """What another seat said just before the turn, in a game where seats take turns."""
        record = self.episode.record()
        said = [(event.seat, event.text) for event in record.opening if event.kind == "message"][-1:]
        if turn > 1:
            said = list(record.turns[turn - 2].said.items())
        return [(seat, text) for seat, text in said if seat and seat != self.seat and len(said) == 1]

    def as_json(self) -> dict[str, Any]:
        point = self.found.turning_point
        return {
            "format_version": EXPLANATION_FORMAT,
            "seat": self.seat,
            "arm": self.arm.label,
            "metric": self.found.metric.name,
            "seeds": self.seeds,
            "turning_point": point.turn if point else None,
            "summary": self.summary(),
            "forks": self.found.forks,
            "errors": len(self.found.errors),
            "moves": [
                {
                    **{name: getattr(move, name) for name in ("turn", "said", "instead", "before", "after")},
                    "change": move.change.diff,
                    "ci": move.change.ci,
                    "p": move.change.p,
                    "seeds": len(move.change.gaps),
                }
                for move in self.found.moves
            ],
        }
