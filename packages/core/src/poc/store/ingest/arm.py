"""Stores a file's transcripts as one arm of a results folder."""

from __future__ import annotations

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from poc.errors import BadInput
from poc.files.json_values import clean_text, digest, strict_json
from poc.store.folder import ArmFolder, arm_folders
from poc.store.ingest.formats import read_transcripts
from poc.store.ingest.transcript import Transcript, Transcripts
from poc.store.manifest import Manifest, require_one_run
from poc.store.result import Failure, Score, Usage

SEAT = "assistant"
_SECRET = re.compile(r"(api|access|private|secret).?key$|token$|secret$|password$|authorization$", re.I)
_LONGEST_SEGMENT = 60
_LONGEST_ERROR = 2000
_UNREPORTED = Usage(unreported=1)


@attrs.frozen
class Ingested:
    format: str
    label: str
    folder: Path
    scores: Sequence[Score]
    notes: Sequence[str]


def ingest(
    path: Path,
    directory: Path,
    *,
    label: str | None = None,
    id_field: str | None = None,
    score_field: str | None = None,
    win_at: float | None = None,
    overwrite: bool = False,
) -> Ingested:
    """Add the file to the folder as one arm. Nothing is written unless the whole file can be read."""
    read = read_transcripts(path, id_field, score_field)
    if label is not None and not label.strip():
        raise BadInput("The label is empty. Give the arm a name, such as --label v1.")
    label = clean_text(label or read.model.rpartition("/")[2] or Path(path.name.removesuffix(".gz")).stem)
    values = {t.score for t in read.found if t.score is not None and not t.error}
    in_unit_range = all(0 <= value <= 1 for value in values)
    by_wins = win_at is not None or values <= {0, 1}
    threshold = 1.0 if win_at is None and in_unit_range else win_at
    shared: dict[str, Any] = {"arm": label, "return_bounds": (0.0, 1.0) if in_unit_range else None}
    shared |= {"played_by": {SEAT: f"{read.model or 'an agent'}, ingested from {read.format}"}}
    repeats = _repeats(read.found)
    scores = [_score(t, repeat, threshold, shared) for t, repeat in zip(read.found, repeats, strict=True)]
    results = [_result(t, score, read) for t, score in zip(read.found, scores, strict=True)]
    config: dict[str, Any] = {"simulator": read.format, "options": {**read.setup, "win_at": threshold}}
    config["ingested"] = digest([digest(result) for result in results])

    require_one_run(directory)
    manifest = Manifest.read(directory)
    (folder,) = arm_folders(directory, [label])
    with folder.held():
        _make_room(folder, config["ingested"], overwrite)
        for score, result in zip(scores, results, strict=True):
            content = json.dumps(result | {"config": strict_json(config)}, indent=1, ensure_ascii=False)
            folder.write(folder.place(score.scenario_id, score.repeat), content.encode())
        # Scores of 0 and 1 suit either metric, so they leave the folder's as it is.
        metric = "wins" if win_at is not None else manifest.metric if by_wins else "return"
        manifest.model_copy(update={"arms": [label], "metric": metric}).save(directory)

    notes = [*read.notes, *_pairing(directory, manifest.arms, label, scores)]
    if not by_wins:
        wins = "only a score of 1 is a win" if in_unit_range else "nothing counts as a win"
        notes.append(f"The scores are not all 0 or 1, so the metric is return and {wins}. See --win-at.")
    if any(repeats) and all(transcript.trial is None for transcript in read.found):
        notes.append("Transcripts with the same id count as repeats of one scenario.")
    return Ingested(read.format, label, folder.path, scores, notes)


def _repeats(found: Sequence[Transcript]) -> list[int]:
    """Each transcript's repeat, from 0: the rank of its trial, or else its order among those of its id."""
    if any(transcript.trial is None for transcript in found):
        counters: dict[str, Iterator[int]] = defaultdict(itertools.count)
        return [next(counters[transcript.id]) for transcript in found]
    ranks = {trial: rank for rank, trial in enumerate(sorted({t.trial or 0 for t in found}))}
    seen: dict[str, dict[float | None, Transcript]] = defaultdict(dict)
    for transcript in found:
        if (first := seen[transcript.id].setdefault(transcript.trial, transcript)) is not transcript:
            raise BadInput(
                f"{transcript.entry.place()}: trial {transcript.trial:g} of {transcript.id!r} is already at "
                f"{first.entry.place()}. Remove one, or number it anew."
            )
    return [ranks[transcript.trial or 0] for transcript in found]


def _score(transcript: Transcript, repeat: int, threshold: float | None, shared: Mapping[str, Any]) -> Score:
    fields: dict[str, Any]
    if transcript.error or transcript.score is None:
        message = clean_text(transcript.error[:_LONGEST_ERROR]) or "The file gives it no score."
        error = Failure(kind="crash" if transcript.error else "unscored", message=message)
        fields = {"outcome": "error", "end_reason": "error", "error": error}
    else:
        outcome = "finished" if threshold is None else "won" if transcript.score >= threshold else "lost"
        fields = {
            "outcome": outcome,
            "end_reason": clean_text(transcript.ending),
            "total": transcript.score,
            "measures": strict_json(transcript.measures),
            "causes": transcript.causes if outcome == "lost" else (),
        }
    segments = {
        name: value
        for name, value in _without_secrets(transcript.attributes).items()
        if isinstance(value, str) and 0 < len(value) <= _LONGEST_SEGMENT
    }
    return Score(
        scenario_id=clean_text(transcript.id),
        repeat=repeat,
        seat=SEAT,
        usage=transcript.usage or _UNREPORTED,
        usage_by_seat={} if transcript.usage else {SEAT: _UNREPORTED},
        segments=strict_json(segments),
        **strict_json(shared),
        **fields,
    )


def _result(transcript: Transcript, score: Score, read: Transcripts) -> dict[str, Any]:
    own = {"scenario": _without_secrets(transcript.attributes), "messages": transcript.messages}
    return {**score.to_json(), "ingested_from": read.format, **strict_json(own)}


def _without_secrets(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _without_secrets(item) for name, item in value.items() if not _SECRET.search(name)}
    return [_without_secrets(item) for item in value] if isinstance(value, list) else value


def _make_room(folder: ArmFolder, content: str, overwrite: bool) -> None:
    """Remove the arm's results of anything but this file. Those of an interrupted try are written again."""
    others = [score for score, config in folder.read() if (config or {}).get("ingested") != content]
    if others and not overwrite:
        raise BadInput(
            f"{folder.path} already holds {len(others):,} other results. "
            "Name this arm with --label, or pass --overwrite to replace them."
        )
    for score in others:
        if score.path:
            score.path.unlink()


def _pairing(directory: Path, arms: Sequence[str], label: str, scores: Sequence[Score]) -> list[str]:
    """A note if some of the ids are not in the folder's first other arm."""
    if not (others := [arm for arm in arms if arm != label]):
        return []
    theirs = {score.scenario_id for score, _ in arm_folders(directory, others[:1])[0].read()}
    ours = {score.scenario_id for score in scores}
    if not theirs or ours <= theirs:
        return []
    return [
        f"Only {len(ours & theirs):,} of its {len(ours):,} ids pair with those of {others[0]}, which has "
        f"{min(theirs - ours or theirs)!r} but not {min(ours - theirs)!r}."
    ]
