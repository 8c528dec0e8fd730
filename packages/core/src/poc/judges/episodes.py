"""Finds the episodes of a results folder that can be judged or labelled."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs

from poc.errors import BadInput
from poc.store.judgements import content_digest, episode_key
from poc.store.manifest import Manifest, require_one_run
from poc.store.result import NewerFormat, Score, parse_json


@attrs.frozen
class StoredEpisode:
    key: str
    digest: str
    score: Score
    result: dict[str, Any]
    content: bytes


def result_files(directory: Path) -> list[Path]:
    if files := sorted(directory.glob("[!.]*/[!.]*.json"), key=str):
        return files
    require_one_run(directory)
    raise BadInput(f"{directory} holds no results. Expected files at ARM/SCENARIO.json inside it.")


def finished_episodes(directory: Path, files: Iterable[Path]) -> Iterator[StoredEpisode]:
    """Those that a report counts, read one at a time. It is the report that names unreadable files."""
    counted = Manifest.read(directory).counted
    wanted = None if counted is None else set(counted)
    for path in files:
        try:
            content = path.read_bytes()
            result = parse_json(content)
            score = Score.of({"scenario_id": path.stem, **result}, path)
        except NewerFormat:
            raise
        except (OSError, ValueError, TypeError, RecursionError):
            continue
        if score.outcome != "error" and (wanted is None or score.scenario_id in wanted):
            yield StoredEpisode(episode_key(path), content_digest(content), score, result, content)
