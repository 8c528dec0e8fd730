"""Scores a reader on labelled texts."""

from __future__ import annotations

import asyncio
import inspect
from collections import Counter
from collections.abc import Sequence

import attrs

from poc import providers
from poc.reading.cases import NONE, Case
from poc.reading.question import Question
from poc.reading.reader import ChosenReader
from poc.sync import gather_or_cancel

_AT_ONCE = 64


@attrs.frozen
class Confusion:
    """Cases that have the labels `expected` and were read as `read`. `example` is the first of them."""

    expected: str
    read: str
    count: int
    example: str


@attrs.frozen
class ExamResult:
    """How a reader did on one question. A case is right only if it got exactly its labels."""

    question: str
    right: int
    cases: int
    confusions: Sequence[Confusion]
    """The commonest first."""


async def examine(reader: ChosenReader, question: Question, cases: Sequence[Case]) -> ExamResult:
    """A reader's failure is raised. It never counts as a wrong answer."""
    room = asyncio.Semaphore(providers.suggested_concurrency(reader.model) if reader.model else _AT_ONCE)

    async def labels_read(case: Case) -> frozenset[str]:
        async with room:
            labels = reader.ask([(case.asked(question), [case.text])], lambda answers: answers[0])
            return frozenset(await labels if inspect.isawaitable(labels) else labels)

    readings = await gather_or_cancel(map(labels_read, cases))
    wrong = [
        ((_named(case.labels), _named(read)), case.text)
        for case, read in zip(cases, readings, strict=True)
        if read != case.labels
    ]
    examples, counts = dict(reversed(wrong)), Counter(pair for pair, _ in wrong)
    confusions = [Confusion(*pair, count, examples[pair]) for pair, count in counts.most_common()]
    return ExamResult(question.id, len(cases) - len(wrong), len(cases), confusions)


def _named(labels: frozenset[str]) -> str:
    return " ".join(sorted(labels)) or NONE
