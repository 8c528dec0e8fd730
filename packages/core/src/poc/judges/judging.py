"""Runs checks on a results folder, storing each judgement as it arrives and skipping those it has."""

from __future__ import annotations

import asyncio
import inspect
import logging
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from poc import providers
from poc.agents.players import DEFAULT_TIMEOUT_S
from poc.agents.timeouts import OutOfTime, guarded
from poc.errors import BadInput, describe
from poc.files.printable import line
from poc.judges.checks import Check, ChecksLike, load_checks
from poc.judges.episodes import StoredEpisode, finished_episodes, result_files
from poc.judges.judge import stored_fields
from poc.judges.transcript import Transcript, read_transcript
from poc.judges.unused import ToolsUsed
from poc.providers.session import bound, current_session
from poc.store.judgements import JudgementLine, JudgementStore
from poc.store.result import parse_json
from poc.sync import gather_or_cancel

log = logging.getLogger(__name__)

_CONCURRENCY = 16
_SAVE_EVERY_S = 0.2
"""Judgements that cost nothing are written in batches. One that called a model is written at once."""


async def judge_results(directory: str | os.PathLike[str], checks: ChecksLike) -> None:
    """Judge a results folder, so that `poc.load_report(directory)` has the checks as measures.

    `checks` is a checks file, or its `checks` table as a dict. A judge's failure is stored as an error and
    tried again next time. A refused key or a spending cap raises `ProviderError`; what was judged is kept.
    """
    with current_session().active() as session:
        await run_checks(Path(directory), load_checks(checks))
        if session.stopped:
            raise session.stopped


async def run_checks(
    directory: Path,
    checks: Sequence[Check],
    files: Sequence[Path] | None = None,
    *,
    concurrency: int | None = None,
    timeout_s: float = DEFAULT_TIMEOUT_S,
    on_file: Callable[[], object] = lambda: None,
) -> None:
    """Judge the result `files`, or all. Calls no more models once the active session has stopped."""
    files = result_files(directory) if files is None else files
    for _, arm in groupby(files, lambda path: path.parent):
        # A forfeit has no measures.
        if episode := next((e for e in finished_episodes(directory, arm) if not e.score.forfeit), None):
            _require_free_names(checks, episode)
    session, store = current_session(), JudgementStore(directory)
    limits = [providers.suggested_concurrency(bound(check.model, session)) for check in checks if check.model]

    def counted() -> Iterator[Path]:
        for path in files:
            yield path
            on_file()

    with store.held(), session.active():
        judging = _Judging(store, checks, timeout_s)
        store.set_checks([check.info for check in checks])
        episodes = finished_episodes(directory, counted())
        try:
            workers = concurrency or min(limits, default=_CONCURRENCY)
            await gather_or_cancel(judging.work(episodes) for _ in range(workers))
        finally:
            judging.save()
    for warning in judging.tools_used.warnings():
        log.warning("%s", line(warning))


def _require_free_names(checks: Sequence[Check], episode: StoredEpisode) -> None:
    for check in checks:
        if check.info.name in episode.score.measures:
            raise BadInput(f"These results already have a measure {check.info.name!r}. Rename the check.")


class _Judging:
    def __init__(self, store: JudgementStore, checks: Sequence[Check], timeout_s: float) -> None:
        self._store = store
        self._checks = checks
        self._timeout_s = timeout_s
        self._stored = [store.judgements(check.info) if check.reusable else {} for check in checks]
        self._unsaved: dict[int, list[JudgementLine]] = defaultdict(list)
        self._saved_at = time.monotonic()
        self.tools_used = ToolsUsed(checks)

    async def work(self, episodes: Iterator[StoredEpisode]) -> None:
        for episode in episodes:
            await self._judge(episode)
            if time.monotonic() - self._saved_at > _SAVE_EVERY_S:
                self.save()
                # Rules never await, so yield here for Ctrl-C and other tasks.
                await asyncio.sleep(0)

    def save(self) -> None:
        while self._unsaved:
            index, lines = self._unsaved.popitem()
            self._store.add_judgements(self._checks[index].info, lines)
        self._saved_at = time.monotonic()

    def _due(self, episode: StoredEpisode) -> Iterator[tuple[int, int]]:
        """The index of each check that has yet to answer, and which attempt it would be."""
        for index, stored in enumerate(self._stored):
            earlier = stored.get(episode.key)
            if not earlier or earlier.digest != episode.digest:
                yield index, 1
            elif earlier.error:
                yield index, earlier.attempts + 1

    async def _judge(self, episode: StoredEpisode) -> None:
        due = dict(self._due(episode))
        if not due and not self.tools_used.checks:
            return
        transcript, problem = None, ""
        try:
            transcript = read_transcript(episode.result)
        except BadInput as error:
            problem = str(error)
        if transcript and self.tools_used.checks:
            self.tools_used.add(transcript)
        for index, attempts in due.items():
            check = self._checks[index]
            fields = (
                await self._ask(check, episode, transcript, attempts) if transcript else {"error": problem}
            )
            if fields is not None:
                done = JudgementLine(episode=episode.key, digest=episode.digest, attempts=attempts, **fields)
                self._unsaved[index].append(done)
                if done.tokens or check.model:
                    self.save()

    async def _ask(
        self, check: Check, episode: StoredEpisode, transcript: Transcript, attempt: int
    ) -> dict[str, Any] | None:
        """The fields of the judgement. None if the session stopped, which is no fault of this episode."""
        if not check.model and not check.runs_code:
            return stored_fields(check.judge(transcript), transcript)
        # A cached reply that failed once would fail again, so each attempt has its own scope.
        scope = f"judge/{episode.key}/{attempt}"
        with providers.cache_scope(scope), providers.recording() as calls:
            # Code gets its own copy, so that one judge cannot change what the next one reads.
            copy = read_transcript(parse_json(episode.content)) if check.runs_code else transcript
            fields = await judge_once(check, transcript, copy, self._timeout_s)
        return None if fields is None else fields | _spent(calls)


async def judge_once(
    check: Check, transcript: Transcript, copy: Transcript, timeout_s: float
) -> dict[str, Any] | None:
    """The fields of one judgement, or its `error`. The judge reads `copy`. None if the session stopped."""
    try:
        asked = _answer(check, copy)
        return stored_fields(await (guarded(asked, timeout_s) if check.runs_code else asked), transcript)
    except OutOfTime:
        return {"error": f"The judge gave no answer in {timeout_s:g} s."}
    except Exception as error:  # noqa: BLE001 - the user's code or a model; the cause is stored
        if isinstance(error, providers.ProviderError) and error.fatal and current_session().stopped:
            return None
        return {"error": line(describe(error), 600)}


async def _answer(check: Check, transcript: Transcript) -> object:
    answer = check.judge(transcript)
    return await answer if inspect.isawaitable(answer) else answer


def _spent(calls: Sequence[dict[str, Any]]) -> dict[str, Any]:
    sent = [call for call in calls if not call["cached"]]
    costs = [call["cost"] for call in sent]
    tokens = sum((call["input_tokens"] or 0) + (call["output_tokens"] or 0) for call in sent)
    return {"tokens": tokens, "cost": sum(costs) if costs and None not in costs else None}
