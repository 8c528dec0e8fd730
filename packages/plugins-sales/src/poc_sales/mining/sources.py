"""Finds conversations with outcomes in packs, scenario files, sources, results and records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from poc import BadInput, Record
from poc.benchmark_packs import has_pack
from poc.scenarios import read_scenarios, resolve_target
from poc_sales.cli import format_counts
from poc_sales.mining.steps import case_of_record, case_of_scenario, identity_of
from poc_sales.packs import MANIFEST
from poc_sales.precedents.cases import Case
from poc_sales.sources.records import checked

_EXPORTS = (".csv", ".tsv", ".xlsx", ".xlsm")
_NO_OUTCOME = "with no outcome"


def cases_in(sources: Sequence[str], exclude: Sequence[str] = ()) -> tuple[list[Case], Counter[str]]:
    """The distinct conversations in the sources, and a count of those left out by reason."""
    barred = {key for name in exclude for row in _scenarios(name) for key in identity_of(row) if key}
    cases: dict[Case, None] = {}
    left_out: Counter[str] = Counter()
    for case in (case for source in sources for case in _cases(source)):
        if case is None:
            left_out[_NO_OUTCOME] += 1
        elif not barred.isdisjoint(case.identity):
            left_out["excluded"] += 1
        elif not case.steps:
            left_out["in which the customer never answered the agent"] += 1
        elif case in cases:
            left_out["given twice"] += 1
        else:
            cases[case] = None
    if not cases:
        why = format_counts(left_out) or "no conversations"
        advice = (
            " Import outcomes with --outcomes, or mine a results folder." if _NO_OUTCOME in left_out else ""
        )
        raise BadInput(f"There is nothing to mine in {', '.join(sources)}: {why}.{advice}")
    return list(cases), left_out


def _cases(source: str) -> Iterator[Case | None]:
    path = Path(source).expanduser()
    if has_pack(source) or not path.exists() or path.name == MANIFEST or (path / MANIFEST).is_file():
        yield from map(case_of_scenario, _scenarios(source))
    elif path.is_dir():
        for file in sorted(path.rglob("[!.]*.json")):
            yield from (_episode(row, file) for row in read_scenarios(file) if _is_episode(row))
    elif path.suffix.lower() in _EXPORTS:
        raise BadInput(f"{source} is an export. Make a pack of it with `poc import`, and mine that.")
    elif (rows := read_scenarios(path)) and _is_episode(rows[0]):
        yield from (_episode(row, path) for row in rows)
    else:
        yield from map(case_of_scenario, checked(rows, source))


def _scenarios(name: str) -> list[dict[str, Any]]:
    return checked([dict(row) for row in resolve_target(name, "sales").scenarios()], name)


def _is_episode(row: Mapping[str, Any]) -> bool:
    return "rules_version" in row or "record" in row or {"arm", "outcome"} <= row.keys()


def _episode(row: Mapping[str, Any], file: Path) -> Case | None:
    if row.get("outcome") == "error":
        return None
    try:
        return case_of_record(Record.read(row))
    except BadInput as error:
        raise BadInput(f"{file}: {error}") from None
    except (ValueError, LookupError, AttributeError):
        raise BadInput(f"{file}: the record is damaged.") from None
