"""The contract that readers keep, and the checks on their answers."""

from __future__ import annotations

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from hashlib import sha256
from numbers import Real
from operator import itemgetter
from pathlib import Path
from typing import Any, Protocol

import attrs

from poc import providers
from poc.errors import BadInput, PocError, Unknown, describe
from poc.plugins.catalog import Catalog
from poc.reading.question import Answer, Question
from poc.sync import gather_or_cancel

Asked = Sequence[tuple[Question, Sequence[str]]]

WORDS, LOCAL = "words", "local"
TIMEOUT_S = 600.0
"""How long an async reader has for one turn's questions."""
_DECIMALS = 3
_LOADING: dict[str, threading.RLock] = {}
"""Held while a reader is built, so that two threads do not each load a copy."""


class Reader(Protocol):
    """Answers questions about text. One instance serves all episodes, perhaps from several threads."""

    def read(
        self, texts: Sequence[str], question: Question
    ) -> Sequence[Answer] | Awaitable[Sequence[Answer]]:
        """One answer for each text, as `{label: confidence}`. It may be async."""
        ...


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(names)


@attrs.frozen
class ReaderSpec:
    """A reader that a plugin offers through `poc_readers`. `factory` is called once, at first use.

    Change `version` whenever it could read a text differently, so that older results are not mixed with its
    own. `simulators` names those whose questions it can answer; empty means any.
    """

    id: str
    factory: Callable[[], Reader]
    version: str = attrs.field(default="1", kw_only=True)
    description: str = attrs.field(default="", kw_only=True)
    simulators: tuple[str, ...] = attrs.field(default=(), kw_only=True, converter=_names)


class ReaderFailed(PocError):
    """A reader gave no usable answer. The turn was not played."""


READERS: Catalog[ReaderSpec] = Catalog(
    "poc_readers", "reader", key=lambda spec: spec.id, accepts=lambda item: isinstance(item, ReaderSpec)
)


def register_reader(spec: ReaderSpec, *, replace: bool = False) -> ReaderSpec:
    """Offer a reader in this process, without installing a plugin."""
    return READERS.register(spec, replace=replace)


def readers_for(simulator: str) -> list[ReaderSpec]:
    """The installed readers that can answer this simulator's questions."""
    return [spec for spec in READERS.all() if simulator in (spec.simulators or [simulator])]


class ChosenReader:
    """The reader that a simulator's `reader` option names. Nothing is looked up until it is needed."""

    def __init__(self, name: str, simulator: str, questions: Sequence[Question]) -> None:
        self.name = name
        self._simulator = simulator
        self._questions = questions

    def __getstate__(self) -> dict[str, Any]:
        """A worker process gets the spec, and builds its own reader from it."""
        return {name: value for name, value in vars(self).items() if name not in ("_reader", "version")}

    @property
    def model(self) -> str | None:
        """The provider/model that it calls, if it is one."""
        return self.name if "/" in self.name and not READERS.has(self.name) else None

    @cached_property
    def spec(self) -> ReaderSpec:
        """Raises `BadInput` if there is no such reader."""
        if model := self.model:
            from poc.reading.llm import VERSION, ModelReader

            return ReaderSpec(model, lambda: ModelReader(model), version=VERSION)
        suited = {spec.id: spec for spec in readers_for(self._simulator)}
        if self.name not in suited:
            unknown = Unknown.among(f"{self._simulator} reader", self.name, suited)
            raise Unknown(f"{unknown} Or name a model, such as ollama/llama3.2:3b.")
        return suited[self.name]

    @cached_property
    def version(self) -> str:
        """The reader's own version. That of `local` also covers the heads, which come with the world."""
        try:
            heads = b"".join(head.read_bytes() for head in self._heads())
        except OSError as error:
            raise BadInput(f"Cannot read the head {error.filename}: {error.strerror}.") from None
        return f"{self.spec.version}-{sha256(heads).hexdigest()[:8]}" if heads else self.spec.version

    def _heads(self) -> list[Path]:
        return [question.head for question in self._questions if question.head and self.name == LOCAL]

    @cached_property
    def _reader(self) -> Reader:
        try:
            for head in self._heads():
                from poc.reading.local import load_head

                load_head(head)
            # A model's reader is not shared, so that its cache lasts only as long as the simulator.
            reader = self.spec.factory() if self.model else _shared(self.spec)
            if self.name == LOCAL and (prepare := getattr(reader, "prepare", None)):
                prepare(self._questions)
            return reader
        except PocError:
            raise
        except Exception as error:
            raise BadInput(f"The reader {self.name} could not be loaded: {describe(error)}") from error

    def check_name(self) -> None:
        """Raise `BadInput` if there is no such reader, without loading it."""
        _ = self.spec

    def load(self) -> None:
        """Load it now, so that one which cannot be loaded stops a run before it starts."""
        _ = self._reader

    def ask(self, asked: Asked, then: Callable[..., Any]) -> Any:
        """`then(*answers)`, with a list of answers for each question. Awaitable if the reader is async."""
        replies: list[Any] = []
        is_async = False
        for question, texts in asked:
            if isinstance(texts, str):
                raise BadInput(f"Ask the question {question.id!r} about a list of texts, such as [text].")
            try:
                replies.append(reply := self._reader.read(texts, question) if texts else [])
            except Exception as error:
                raise self._failure(error) from error
            is_async = is_async or (type(reply) is not list and inspect.isawaitable(reply))
        return self._finish(asked, replies, then) if is_async else then(*map(self._checked, asked, replies))

    async def _finish(self, asked: Asked, replies: list[Any], then: Callable[..., Any]) -> Any:
        waiting = {n: reply for n, reply in enumerate(replies) if inspect.isawaitable(reply)}
        try:
            async with asyncio.timeout(TIMEOUT_S) as limit:
                done = dict(zip(waiting, await gather_or_cancel(waiting.values()), strict=True))
        except Exception as error:
            if limit.expired():
                raise ReaderFailed(f"The reader {self.name} gave no answer within {TIMEOUT_S:g} s.") from None
            raise self._failure(error) from error
        result = then(*map(self._checked, asked, [done.get(n, reply) for n, reply in enumerate(replies)]))
        return await result if inspect.isawaitable(result) else result

    def _failure(self, error: Exception) -> Exception:
        if isinstance(error, providers.ProviderError):
            return providers.ProviderError(error.kind, f"The reader failed. {error}", status=error.status)
        return ReaderFailed(f"The reader {self.name} failed: {describe(error)}")

    def _checked(self, asked: tuple[Question, Sequence[str]], answers: Any) -> list[dict[str, float]]:
        question, texts = asked
        if not isinstance(answers, (list, tuple)) or len(answers) != len(texts):
            raise ReaderFailed(f"The reader {self.name} must return a list with one answer for each text.")
        return [self._checked_answer(question, answer) for answer in answers]

    def _checked_answer(self, question: Question, answer: Any) -> dict[str, float]:
        """The labels with a confidence above 0, or the surest if the question takes only one."""
        if isinstance(answer, (dict, Mapping)):
            kept, labels = {}, question.labels
            for label, value in answer.items():
                if label not in labels or not isinstance(value, (float, Real)) or not 0 <= float(value) <= 1:
                    break
                if sure := 1.0 if value == 1 else round(float(value), _DECIMALS):
                    kept[label] = sure
            else:
                if question.multiple or len(kept) == 1:
                    return kept
                if kept:
                    return dict([max(kept.items(), key=itemgetter(1))])
        raise ReaderFailed(
            f"The reader {self.name} answered the question {question.id!r} with {repr(answer)[:120]}. An "
            f"answer maps {'any' if question.multiple else 'one'} of its labels to a confidence from 0 to 1."
        )


def _shared(spec: ReaderSpec) -> Reader:
    with _LOADING.setdefault(spec.id, threading.RLock()):
        return _built(spec)


@cache
def _built(spec: ReaderSpec) -> Reader:
    reader = spec.factory()
    if not callable(getattr(reader, "read", None)):
        raise TypeError(f"its factory returned {type(reader).__name__}, which has no read(texts, question)")
    return reader
