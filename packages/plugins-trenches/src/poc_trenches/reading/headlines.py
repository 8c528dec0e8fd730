"""Turns news items into readings: asks the reader, then adds what only the theatre and the sender know."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any

import attrs

from poc.reading import Answer, Question
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import Reading, Signal
from poc_trenches.reading.asking import NO_TOPIC, NewsQuestions
from poc_trenches.reading.grammar import RAISES, UNRELATED, VIOLENT
from poc_trenches.reading.lexicon import words_of
from poc_trenches.reading.parties import author_of
from poc_trenches.state import CALMING, ESCALATING

Ask = Callable[[Sequence[tuple[Question, Sequence[str]]], Callable[..., Any]], Any]
"""A simulator's `read`."""


@attrs.define
class _Item:
    """A news item, and the labels that it has so far."""

    signal: Signal
    context: dict[str, Any]
    tagged: list[str]
    """The topics whose ids the sender gave as tags."""
    labels: dict[str, str] = attrs.field(factory=dict)

    @property
    def direction(self) -> str:
        """An item that the sender has both tagged with a topic and called grave is never unrelated."""
        read = self.labels.get("polarity") or self.labels.get("direction", UNRELATED)
        vouched_for = self.tagged and self.signal.severity > TUNING.news.grave_above
        return RAISES if read == UNRELATED and vouched_for else read


def read(
    ask: Ask, questions: NewsQuestions, signals: Sequence[Signal], then: Callable[[list[Reading | None]], Any]
) -> Any:
    """`then(readings)`, with None for each unrelated item. It is awaitable if the reader is async."""
    topic_named, second_look = questions.grammar.lexicon.topic_named, questions.second_look
    items = [_Item(s, _context(s), list(filter(None, map(topic_named, s.tags)))) for s in signals]
    readable = [item for item in items if item.signal.severity]

    def ask_subject() -> Any:
        if second_look is None:
            return ask_details()
        left_out = [item for item in readable if item.labels["direction"] == UNRELATED]
        return _label(ask, [(second_look.subject, item) for item in left_out], ask_polarity)

    def ask_polarity() -> Any:
        assert second_look
        taken_in = [item for item in readable if item.labels.get("subject", NO_TOPIC) != NO_TOPIC]
        return _label(ask, [(second_look.polarity, item) for item in taken_in], ask_details)

    def ask_details() -> Any:
        asked = [(questions.topic, item) for item in readable if item.direction != UNRELATED]
        asked += [(questions.violence, item) for item in readable if item.direction == RAISES]
        return _label(ask, asked, lambda: then([_reading(questions, item) for item in items]))

    return _label(ask, [(questions.direction, item) for item in readable], ask_subject)


def _label(ask: Ask, asked: Sequence[tuple[Question, _Item]], then: Callable[[], Any]) -> Any:
    """Put each question about its item, keep the label on the item, and go on to `then`."""

    def keep(*answers: list[Answer]) -> Any:
        for (question, item), [answer] in zip(asked, answers, strict=True):
            [item.labels[question.id]] = answer
        return then()

    texts = [(q.given(**item.context) if item.context else q, [item.signal.headline]) for q, item in asked]
    return ask(texts, keep) if asked else then()


def _context(signal: Signal) -> dict[str, Any]:
    context: dict[str, Any] = {"region": signal.region} if signal.region else {}
    return context | {"tags": list(signal.tags), "severity": signal.severity} if signal.tags else context


def _reading(questions: NewsQuestions, item: _Item) -> Reading | None:
    if item.direction == UNRELATED:
        return None
    signal, raises = item.signal, item.direction == RAISES
    topic, violent = item.labels.get("subject", NO_TOPIC), item.labels.get("violence") == VIOLENT
    topic = item.labels["topic"] if topic == NO_TOPIC else topic
    found = questions.grammar.parse(signal.headline, item.context)
    author = author_of(found, violent) if raises else None
    return Reading(
        story=blake2b(" ".join(words_of(signal.headline)).encode(), digest_size=5).hexdigest(),
        topic=topic if topic in item.tagged or not item.tagged else item.tagged[0],
        direction=ESCALATING if raises else CALMING,
        severity=signal.severity,
        author=author,
        targets=tuple(seat for seat in found.named if seat != author),
        violent=violent,
    )
