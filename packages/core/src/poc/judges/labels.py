"""People's labels: a random sample that hides the arm and the judge's answer, and storing what they say."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from poc.errors import BadInput, Unknown
from poc.files.json_values import digest
from poc.judges.episodes import finished_episodes, result_files
from poc.judges.transcript import Transcript, read_transcript
from poc.store.judged import CheckInfo
from poc.store.judgements import JudgementStore, LabelLine, content_digest, episode_key


@attrs.frozen
class LabelItem:
    """One question about one episode. Nothing in it tells the arm, the outcome or the judge's answer."""

    id: str
    check: str
    question: str
    transcript: Transcript
    label: bool | None
    """The answer that is already stored, if any."""


def blind_sample(
    directory: str | os.PathLike[str], size: int = 50, *, checks: Sequence[str] = ()
) -> list[LabelItem]:
    """Items for `size` random scenarios: one repeat of each, as every arm played it, in shuffled order.

    The draw is fixed, so a larger sample begins with a smaller one, and the items up to any point are a
    random sample too. `checks` defaults to all that have a question.
    """
    if size < 1:
        raise BadInput(f"A sample needs at least 1 scenario, not {size}.")
    store = JudgementStore(Path(directory))
    files, asked = result_files(store.directory), _with_questions(store, checks)
    for check in asked:
        if any(isinstance(line.value, float) for line in store.judgements(check).values()):
            raise BadInput(f"{check.name} gives numbers, and labels are yes or no. Return True or False.")
    labels = {check.name: store.labels(check) for check in asked}
    played: dict[str, dict[int, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for episode in finished_episodes(store.directory, files):
        played[episode.score.scenario_id][episode.score.repeat].append(store.directory / episode.key)
    items = []
    for scenario in sorted(played, key=lambda name: digest(["sample", name]))[:size]:
        repeats = played[scenario]
        repeat = min(repeats, key=lambda number: (-len(repeats[number]), digest([scenario, number])))
        episodes = finished_episodes(store.directory, repeats[repeat])
        for episode in sorted(episodes, key=lambda episode: episode.digest):
            try:
                transcript = attrs.evolve(read_transcript(episode.result), result={})
            except BadInput:
                continue
            for check in asked:
                stored = labels[check.name].get(episode.key)
                label = stored.label if stored and stored.digest == episode.digest else None
                id = _item_id(check, episode.key, episode.digest)
                items.append(LabelItem(id, check.name, check.question, transcript, label))
    if not items:
        raise BadInput(f"{directory} has no finished episode with a transcript to label.")
    return items


def store_labels(directory: str | os.PathLike[str], labels: Mapping[str, bool | None]) -> None:
    """Store answers by their items' ids. None takes a label back. If any id is unknown, none is stored."""
    store = JudgementStore(Path(directory))
    files, checks = result_files(store.directory), _with_questions(store, ())
    for id, label in labels.items():
        if label is not None and not isinstance(label, bool):
            raise BadInput(f"The label of {id} must be True, False or None, not {label!r:.40}.")
    lines: dict[CheckInfo, list[LabelLine]] = defaultdict(list)
    unknown = dict(labels)
    wanted = {id.partition("-")[0] for id in labels}
    for path in files:
        if _file_id(key := episode_key(path)) in wanted:
            current = content_digest(path.read_bytes())
            for check in checks:
                if (id := _item_id(check, key, current)) in unknown:
                    lines[check].append(LabelLine(episode=key, digest=current, label=unknown.pop(id)))
    if unknown:
        raise BadInput(
            f"{len(unknown):,} of {len(labels):,} ids, such as {next(iter(unknown))!r:.40}, match nothing in "
            f"{directory}. The sample is of another folder, or its episodes or questions have changed since. "
            "No label was stored."
        )
    for check, new in lines.items():
        store.add_labels(check, new)


def _with_questions(store: JudgementStore, names: Sequence[str]) -> list[CheckInfo]:
    checks = {check.name: check for check in store.checks()}
    if not checks:
        raise BadInput(f"{store.directory} has not been judged. Run poc judge with --checks FILE first.")
    for name in names:
        if name not in checks:
            raise Unknown.among("check", name, checks)
    chosen = [checks[name] for name in dict.fromkeys(names)] or [c for c in checks.values() if c.question]
    if not chosen or not all(check.question for check in chosen):
        raise BadInput(
            'Only a rubric, or a check with question = "...", can be labelled. Add one and judge again.'
        )
    return chosen


def _file_id(key: str) -> str:
    # The letter keeps a spreadsheet from reading the id as a number.
    return f"x{digest(key)[:8]}"


def _item_id(check: CheckInfo, key: str, content: str) -> str:
    """Its first part finds the file without reading any. The rest changes with the episode or question."""
    return f"{_file_id(key)}-{digest([check.name, check.question, key, content])[:8]}"
