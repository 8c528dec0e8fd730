"""Finds a named attribute in scenarios, for `--by`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from poc.errors import BadInput, Unknown
from poc.store.result import Score, read_result

Described = tuple[str, Mapping[str, str], Mapping[str, Any]]
"""A scenario's id, its simulator's `segments`, and the scenario itself."""


def stored_attributes(scores: Sequence[Score], fields: Sequence[str]) -> dict[str, dict[str, Any]]:
    """`attributes` of stored results. One result of each scenario is read, unless its segments suffice."""
    first: dict[str, Score] = {}
    for score in sorted(scores, key=lambda score: score.outcome == "error"):
        first.setdefault(score.scenario_id, score)
    is_known = all(field in score.segments for score in first.values() for field in fields)
    described = ((id, score.segments, {} if is_known else _scenario(score)) for id, score in first.items())
    return attributes(described, fields)


def attribute_names(scores: Sequence[Score]) -> list[str]:
    """Fields to offer for slicing: the segments, and the other attributes of the first finished scenario."""
    segments = {name for score in scores for name in score.segments}
    scenario = next((_scenario(score) for score in scores if score.outcome != "error"), {})
    others = [path for path, _ in _leaves(scenario) if path.rpartition(".")[2] not in segments]
    return [*sorted(segments), *sorted(others)]


def attributes(scenarios: Iterable[Described], fields: Sequence[str]) -> dict[str, dict[str, Any]]:
    """`{field: {scenario id: value}}`, with None where a scenario lacks the field.

    A field is a segment, a path such as `anchors.loyalty_years`, or the end of just one path.
    """
    ids, names = [], set[str]()
    found: dict[str, dict[str, dict[str, Any]]] = {field: defaultdict(dict) for field in fields}
    for id, segments, scenario in scenarios:
        ids.append(id)
        for path, value in [*_leaves(scenario), *segments.items()]:
            names.add(path.rpartition(".")[2])
            for field in fields:
                if f".{path}".casefold().endswith(f".{field.strip()}".casefold()):
                    found[field][path][id] = value
    chosen = {field: _one_of(field, paths, names) for field, paths in found.items()} if ids else {}
    return {field: {id: values.get(id) for id in ids} for field, values in chosen.items()}


def _one_of(field: str, paths: Mapping[str, dict[str, Any]], names: Iterable[str]) -> dict[str, Any]:
    if not paths:
        raise Unknown.among("scenario attribute", field, names)
    if field in paths or len(paths) == 1:
        return paths.get(field) or next(iter(paths.values()))
    whole = [path for path in paths if path.casefold() == field.strip().casefold()]
    if len(whole) != 1:
        raise BadInput(f"The attribute {field!r} could be {' or '.join(sorted(paths))}. Give one in full.")
    return paths[whole[0]]


def _leaves(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{name}.")
        elif not isinstance(value, list) or not any(isinstance(item, dict | list) for item in value):
            yield f"{prefix}{name}", value


def _scenario(score: Score) -> Mapping[str, Any]:
    with suppress(BadInput):
        result = read_result(score.path) if score.path else {}
        holder = result["record"] if isinstance(result.get("record"), dict) else result
        if isinstance(scenario := holder.get("scenario"), dict):
            return scenario
    return {}
