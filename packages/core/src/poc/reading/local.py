"""The `local` reader: a sentence encoder on the CPU, with a small classifier for each question.

A question with evidence has its head on a second model, which reads each text beside the nearest evidence.
One thread does the work, and takes all the texts that are waiting as one batch.
"""

from __future__ import annotations

import asyncio
import math
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
from cachetools import LRUCache

from poc.files.json_values import clean_text
from poc.reading.encoder import CrossEncoder, Encoder
from poc.reading.evidence import EvidenceFinder
from poc.reading.heads import NearestExample, TrainedHead
from poc.reading.question import Answer, Question
from poc.reading.text import sentences

if TYPE_CHECKING:
    from poc.reading.graph import Vectors

Scores = dict[str, float]

_CACHED_SCORES = 50_000
_CACHED_VECTOR_BYTES = 32 * 2**20
_CACHED_CLASSIFIERS = 256


@attrs.frozen
class _Request:
    question: Question
    evidence: tuple[str, ...]
    texts: list[list[str]]
    """Each text as the parts that are encoded separately."""
    answers: Future[list[Answer]] = attrs.field(factory=Future)

    @property
    def key(self) -> object:
        return _key(self.question), self.evidence

    def __await__(self) -> Generator[Any, None, list[Answer]]:
        return asyncio.wrap_future(self.answers).__await__()


class LocalReader:
    def __init__(self) -> None:
        self._encoder = Encoder()
        self._worker = ThreadPoolExecutor(1, "poc-reader")
        self._lock, self._loading = threading.Lock(), threading.Lock()
        self._waiting: list[_Request] = []
        self._cross_encoder = cache(CrossEncoder)
        self._scores: LRUCache[tuple[object, str], Scores] = LRUCache(_CACHED_SCORES)
        # Only the worker uses the rest. The vectors are kept for a second question about the same text.
        self._vectors: LRUCache[str, Vectors] = LRUCache(_CACHED_VECTOR_BYTES, lambda vectors: vectors.nbytes)
        self._classifiers: LRUCache[object, TrainedHead | NearestExample] = LRUCache(_CACHED_CLASSIFIERS)
        self._finder = EvidenceFinder(self._encoder)
        # Lists of evidence that differ a little mostly have the same nearest sentences.
        self._judged: LRUCache[object, Scores] = LRUCache(_CACHED_SCORES)

    def prepare(self, questions: Sequence[Question]) -> None:
        """Load the cross-encoder now if one of these will need it, and not in the middle of a run."""
        if any(question.head and load_head(question.head).reads_evidence for question in questions):
            with self._loading:
                self._cross_encoder()

    def read(self, texts: Sequence[str], question: Question) -> list[Answer] | _Request:
        # The tokenizer refuses a lone surrogate, and that would fail every episode in the batch.
        parts = [parts_of(clean_text(text), question) for text in texts]
        evidence = tuple(map(clean_text, question.given_evidence()))
        key = _key(question), evidence
        with self._lock:
            if all((key, part) in self._scores for text in parts for part in text):
                return [_answer(question, [self._scores[key, part] for part in text]) for text in parts]
            self._waiting.append(request := _Request(question, evidence, parts))
        self._worker.submit(self._serve_waiting)
        return request

    def _serve_waiting(self) -> None:
        with self._lock:
            waiting, self._waiting = self._waiting, []
        requests = [request for request in waiting if request.answers.set_running_or_notify_cancel()]
        try:
            scores = self._scored(requests)
            for request in requests:
                key, question = request.key, request.question
                answers = [_answer(question, [scores[key, part] for part in text]) for text in request.texts]
                request.answers.set_result(answers)
        except Exception as error:  # noqa: BLE001 - raised in each episode that waits
            for request in requests:
                if not request.answers.done():
                    request.answers.set_exception(error)

    def _scored(self, requests: Sequence[_Request]) -> dict[tuple[object, str], Scores]:
        wanted = {(r.key, part): r for r in requests for text in r.texts for part in text}
        with self._lock:
            scores = {key: self._scores[key] for key in wanted if key in self._scores}
        askers: dict[str, list[_Request]] = {}
        for (key, part), request in wanted.items():
            if (key, part) not in scores:
                askers.setdefault(part, []).append(request)
        known = {part: self._vectors[part] for part in askers if part in self._vectors}
        fresh = self._encoder.encode([part for part in askers if part not in known])
        for part, asked in askers.items():
            vectors = self._vectors[part] = known[part] if part in known else next(fresh)
            scores |= {(request.key, part): self._score(request, part, vectors) for request in asked}
        with self._lock:
            self._scores.update(scores)
        return scores

    def _score(self, request: _Request, part: str, vectors: Vectors) -> Scores:
        classifier = self._classifier(request.question)
        if not (isinstance(classifier, TrainedHead) and classifier.reads_evidence):
            return classifier.scores(vectors)
        nearest = self._finder.nearest(vectors, request.evidence)
        if (key := (_key(request.question), part, *nearest)) not in self._judged:
            self._judged[key] = classifier.scores(self._cross_encoder().encode(part, nearest))
        return self._judged[key]

    def _classifier(self, question: Question) -> TrainedHead | NearestExample:
        """The question's head, unless it has none or has labels that the head was not trained on."""
        if (key := _key(question)) not in self._classifiers:
            head = load_head(question.head) if question.head else None
            fits = head and question.labels.keys() <= set(head.labels)
            self._classifiers[key] = head if head and fits else NearestExample(question, self._encoder)
        return self._classifiers[key]


@lru_cache(maxsize=_CACHED_CLASSIFIERS)
def load_head(path: Path) -> TrainedHead:
    return TrainedHead(path)


def parts_of(text: str, question: Question) -> list[str]:
    """Where several labels may apply, each sentence is read on its own. Otherwise the text is read whole."""
    return sentences(text) if question.multiple else [text]


def _key(question: Question) -> object:
    return question.key, question.head


def _answer(question: Question, parts: Sequence[Scores]) -> Answer:
    if not parts:
        return {}
    best = {label: max(scores[label] for scores in parts) for label in question.labels}
    ranked = sorted(best, key=best.__getitem__, reverse=True)
    if question.multiple:
        return {label: 1 / (1 + math.exp(-best[label])) for label in ranked if best[label] > 0}
    return {ranked[0]: 1 / sum(math.exp(score - best[ranked[0]]) for score in best.values())}
