"""`Report`, which `poc.compare` and `poc.load_report` return."""

from __future__ import annotations

import copy
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
from pydantic import ValidationError

from poc.errors import BadInput, describe_invalid
from poc.report import export, verdict
from poc.report.findings import Findings, group
from poc.report.gates import GateResult
from poc.store.attributes import stored_attributes
from poc.store.design import Design, Gate
from poc.store.result import Score

if TYPE_CHECKING:
    from pandas import DataFrame
    from rich.console import Console, ConsoleOptions, RenderResult


class Report:
    """Whether one arm beats another, and how far to trust that. Print it, or leave it last in a cell.

    `arms` gives the order, and the first is the reference; scores of other arms are ignored. `metric` is
    `wins`, `return` or a measure's name, and `min:NAME` says that lower is better. `planned` is how many
    episodes each arm was meant to play. `notes` are shown beside the verdict. `anytime` says that the run
    could stop once it was decided, and picks a test that allows for that. `design` is an experiment's
    grid and gates. With `references`, each of its keys is compared only with the arm that it maps to.
    """

    _whole: Report | None = None

    def __init__(
        self,
        scores: Iterable[Score],
        *,
        arms: Sequence[str],
        metric: str,
        title: str = "",
        directory: str | os.PathLike[str] | None = None,
        planned: int | None = None,
        notes: Iterable[str] = (),
        anytime: bool = False,
        design: Design | None = None,
        references: Mapping[str, str] | None = None,
    ) -> None:
        self.directory = None if directory is None else Path(directory)
        grouped = group(scores, arms, metric, anytime=anytime)
        self._findings = Findings(
            *grouped,
            title,
            self.directory,
            planned,
            tuple(notes),
            design=design or Design(),
            matched=references or {},
        )

    @property
    def verdict(self) -> str:
        """The conclusion in plain words, with the simulator's caveats."""
        return verdict.with_caveats(self._findings)

    @property
    def errors(self) -> int:
        """How many episodes ended in an error."""
        return self._findings.errors

    @property
    def unjudged(self) -> int:
        """How many judgements ended in an error or, if the metric is a check, are missing for it."""
        metric = self._findings.metric.name
        answers = (one for score in self._findings.scores for one in score.judged)
        return sum(bool(one.error) or (one.pending and one.check.name == metric) for one in answers)

    def worse_arms(self) -> list[str]:
        """The arms that are significantly worse than their reference. A withheld verdict does not count."""
        references = self._findings.references
        return [p.b for p in self._findings.comparisons if p.a == references.get(p.b) == p.winner]

    def add_gate(self, **conditions: Any) -> None:
        """Add a gate, with the keys of an experiment's `[[gates]]`. Results are in `to_dict()["gates"]`."""
        try:
            gate = Gate(**conditions)
        except ValidationError as error:
            raise BadInput(f"{describe_invalid(error)}.") from None
        design = self._findings.design
        if gate not in design.gates:
            design = design.model_copy(update={"gates": [*design.gates, gate]})
            self._findings = attrs.evolve(self._findings, design=design)

    def by(self, *fields: str) -> Report:
        """This report, sliced by these attributes of the scenarios and corrected for the number of slices."""
        sliced = copy.copy(self)
        attributes = stored_attributes(self._findings.scores, fields)
        sliced._findings = attrs.evolve(self._findings, attributes=attributes)
        # A temporary results folder lasts only as long as the report that it was made for.
        sliced._whole = self
        return sliced

    def disagreements(self) -> list[dict[str, tuple[Score, float]]]:
        """The episodes that the arms scored differently, as `{arm: (score, value)}`.

        Each arm's widest lead comes first, then each arm's second widest, and so on.
        """
        from poc.report.transcripts import by_interest

        arms = self._findings.arms.values()
        cases = [
            {arm.name: (arm.episodes[slot], arm.values[slot]) for arm in arms if slot in arm.values}
            for slot in by_interest(self._findings)
        ]
        return [case for case in cases if len({value for _, value in case.values()}) > 1]

    def to_dict(self) -> dict[str, Any]:
        """The findings as strict JSON values, as docs/statistics.md lists them."""
        return export.as_dict(self._findings)

    def to_markdown(self) -> str:
        """The verdict, the gates and the main tables, for a comment on a pull request."""
        from poc.report import markdown

        return markdown.render(self._findings)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row per episode: the CSV's columns, `won` (1, 0 or NaN) and `path`."""
        from poc.report import frames

        return frames.episodes(self._findings)

    def turns_frame(self) -> DataFrame:
        """A pandas frame with a row per turn and seat. Join `to_frame()` on arm, scenario_id and repeat."""
        from poc.report import frames

        return frames.turns(self._findings)

    def to_html(self) -> str:
        """A page that needs no other file, with plots and transcripts side by side."""
        from poc.report import page

        return page.document(self._findings)

    def save_html(self, path: str | os.PathLike[str]) -> Path:
        """Write `to_html()`, making folders and replacing any file there. Returns the path."""
        return save(Path(path), self.to_html().encode())

    def save_csv(self, path: str | os.PathLike[str]) -> Path:
        """Write one row per episode, and return the path. A byte-order mark tells Excel it is UTF-8."""
        return save(Path(path), export.as_csv(self._findings).encode("utf-8-sig"))

    def _repr_html_(self) -> str:
        from poc.report import page

        return page.fragment(self._findings)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        from poc.report import terminal

        return terminal.render(self._findings, options.max_width)

    def __str__(self) -> str:
        from rich.console import Console

        text = io.StringIO()
        Console(file=text, width=80, color_system=None, force_jupyter=False).print(self)
        return "\n".join(row.rstrip() for row in text.getvalue().splitlines())

    def __repr__(self) -> str:
        return f"<Report: {verdict.verdict(self._findings)[0]}>"


def findings_of(report: Report) -> Findings:
    """The numbers behind a report. Not public."""
    return report._findings


def keep_gates(report: Report, results: Sequence[GateResult]) -> None:
    """List these results among the report's gates. Not public."""
    report._findings = attrs.evolve(report._findings, earlier_gates=results)


def save(path: Path, content: bytes) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
    return path
