"""The questions that Trenches asks about a headline, fitted to a theatre."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import attrs

from poc.reading import Label, Question
from poc_trenches.content.theatre import Theatre, Topic
from poc_trenches.reading.grammar import CALMS, RAISES, UNRELATED, HeadlineGrammar

NO_TOPIC = "none of these"
"""It has spaces, so it cannot be a topic's id."""
_FOLDER = Path(__file__).parent / "questions"


@attrs.frozen
class SecondLook:
    """Questions for news that `local` calls unrelated, since its head knows only the bundled topics."""

    subject: Question
    """Which of the theatre's own topics the news is about, if any. It goes by the nearest example."""
    polarity: Question
    """`direction` without the label `unrelated`."""


@attrs.frozen
class NewsQuestions:
    grammar: HeadlineGrammar
    direction: Question
    topic: Question
    violence: Question
    second_look: SecondLook | None = None

    @property
    def listed(self) -> tuple[Question, ...]:
        more = (self.second_look.subject, self.second_look.polarity) if self.second_look else ()
        return self.direction, self.topic, self.violence, *more

    @classmethod
    def of(cls, theatre: Theatre, reader: str) -> NewsQuestions:
        """A topic with a bundled id keeps its label. Any other gets one from the theatre's own wording."""
        grammar, files = HeadlineGrammar(theatre), bundled_questions()
        own = [topic for topic in theatre.topics if topic.id not in files.topic.labels]
        # The last label is the one for news that fits no other.
        ordered = sorted(theatre.topics, key=lambda topic: topic.id == theatre.move_topics.negotiate)
        labels = {topic.id: files.topic.labels.get(topic.id) or _label(topic) for topic in ordered}
        cases = files.topic.cases if labels.keys() == files.topic.labels.keys() else None
        direction = _widened(files.direction, own) if own else files.direction
        return cls(
            grammar,
            attrs.evolve(direction, grammar=grammar.direction),
            attrs.evolve(files.topic, labels=labels, grammar=grammar.topic, cases=cases),
            attrs.evolve(files.violence, grammar=grammar.violence),
            _second_look(direction, own) if own and reader == "local" else None,
        )


@cache
def bundled_questions() -> NewsQuestions:
    grammar = HeadlineGrammar()
    return NewsQuestions(
        grammar,
        Question.read(_FOLDER / "direction.toml", grammar.direction),
        Question.read(_FOLDER / "topic.toml", grammar.topic),
        Question.read(_FOLDER / "violence.toml", grammar.violence),
    )


def _label(topic: Topic) -> Label:
    words = ", ".join((topic.id.replace("_", " "), *topic.words))
    return Label(
        description=f"News about {words}.", examples=tuple(filter(None, (topic.escalating, topic.calming)))
    )


def _widened(direction: Question, topics: list[Topic]) -> Question:
    """The question about a crisis that includes these topics."""
    labels = dict(direction.labels)
    for name, own in ((RAISES, [t.escalating for t in topics]), (CALMS, [t.calming for t in topics])):
        examples = (*filter(None, own), *labels[name].examples)
        labels[name] = labels[name].model_copy(update={"examples": examples})
    subjects = " ".join(
        f"{_label(t).description} Worse: {t.escalating}. Better: {t.calming}." for t in topics
    )
    text = f"{direction.text} Here the crisis also includes the following. {subjects}"
    return attrs.evolve(direction, text=text, labels=labels)


def _second_look(direction: Question, topics: list[Topic]) -> SecondLook:
    subjects = {topic.id: _label(topic) for topic in topics} | {NO_TOPIC: direction.labels[UNRELATED]}
    two_ways = {name: direction.labels[name] for name in (CALMS, RAISES)}
    return SecondLook(
        Question("subject", "Which of these is the news about?", subjects),
        attrs.evolve(direction, id="polarity", labels=two_ways, grammar=None, cases=None),
    )
