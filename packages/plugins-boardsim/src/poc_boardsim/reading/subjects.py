"""Finds which option each clause of a pitch speaks of, so that only claims about the chosen one count.

The reader is asked three things in turn: each clause's subject, whether the clauses about a rival argue for
it, and what the rest of the pitch claims.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from poc.files import Content
from poc.reading import Answer, Label, Question
from poc_boardsim.reading.claims import Read, read_whole
from poc_boardsim.reading.clauses import Clause, clauses, option_named, without_id
from poc_boardsim.state import Agenda

NO_OPTION = "no option"
"""It has a space, so no option's id can be the same."""
SUPPORTS = "supports"


class _Subject(Content):
    question: str
    least_confidence: float
    option_examples: tuple[str, ...]
    no_option: str
    no_option_examples: tuple[str, ...]


class _Support(Content):
    question: str
    least_confidence: float
    supports: str
    supports_examples: tuple[str, ...]
    other: str
    other_examples: tuple[str, ...]


class _Wording(Content):
    opening_words: int
    subject: _Subject
    support: _Support


@cache
def _wording() -> _Wording:
    return _Wording.beside(__file__)


def read_by_meaning(
    read: Read, pitch: str, decision: str, rivals: Sequence[str], agenda: Agenda, *, openings: bool
) -> Any:
    """The turn's inputs, or an awaitable of them. With `openings`, each clause's first words are read too."""
    parts = clauses(pitch)
    named = [_named(part, decision, rivals) for part in parts]
    forms = [() if name else _forms(part.text, openings) for part, name in zip(parts, named, strict=True)]
    texts = list(dict.fromkeys(text for some in forms for text in some))

    def ask_support(answers: Sequence[Answer]) -> Any:
        by_text = dict(zip(texts, answers, strict=True))
        subjects = [name or _surest(some, by_text) for name, some in zip(named, forms, strict=True)]
        about_rivals = {at: rival for at, rival in enumerate(subjects) if rival and rival != decision}

        def ask_claims(*supports: Sequence[Answer]) -> Any:
            least = _wording().support.least_confidence
            urged = {
                at
                for at, (answer,) in zip(about_rivals, supports, strict=True)
                if answer.get(SUPPORTS, 0) >= least
            }
            kept = _rejoined(_about_decision(parts, subjects, urged, decision))
            return read_whole(read, without_id(kept, decision), decision, rivals)

        return read(
            [(_support_question(id), [parts[at].text]) for at, id in about_rivals.items()], ask_claims
        )

    options = tuple(sorted((offer.id, offer.text) for offer in agenda.offers))
    return read([(_subject_question(agenda.title, options), texts)], ask_support)


def _named(clause: Clause, decision: str, rivals: Sequence[str]) -> str | None:
    """The option whose name opens the clause, or else the chosen one if its id is anywhere in it."""
    has_id = without_id(clause.text, decision) != clause.text
    return option_named(clause.words, decision, rivals) or (decision if has_id else None)


def _forms(text: str, openings: bool) -> tuple[str, ...]:
    """The texts to ask about for one clause: itself and, with `openings`, its first words."""
    return (text, " ".join(text.split()[: _wording().opening_words])) if openings else (text,)


def _surest(texts: Sequence[str], answers: Mapping[str, Answer]) -> str | None:
    """The option that the reader is surest of in any of the texts, if it is sure enough."""
    found = [(sure, label) for text in texts for label, sure in answers[text].items() if label != NO_OPTION]
    sure, option = max(found, default=(0.0, None))
    return option if sure >= _wording().subject.least_confidence else None


def _about_decision(
    parts: Sequence[Clause], subjects: Sequence[str | None], urged: set[int], decision: str
) -> list[Clause]:
    """The clauses that count. `urged` has the positions of those that argue for a rival.

    What follows such a clause is about that rival too, until a "but" or another option. A pitch that ends on
    the rival's side, and never speaks of the chosen option, is wholly the rival's.
    """
    kept, for_rival = [], False
    for at, (part, subject) in enumerate(zip(parts, subjects, strict=True)):
        if subject or part.contrasts:
            for_rival = at in urged
        if subject == decision or not (subject or for_rival):
            kept.append(part)
    return [] if for_rival and decision not in subjects else kept


def _rejoined(kept: Sequence[Clause]) -> str:
    """A sentence that lost nothing stays as it was written, since one clause may deny another."""
    lines = []
    for sentence, group in groupby(kept, lambda clause: clause.sentence):
        some = list(group)
        whole = all(clause.intact for clause in some) and len(some) >= len(clauses(sentence))
        lines += [sentence] if whole else [clause.text for clause in some]
    return "\n".join(lines)


@lru_cache(maxsize=256)
def _subject_question(title: str, options: tuple[tuple[str, str], ...]) -> Question:
    """Its labels are the event's `options`, given as (id, description), and `NO_OPTION`."""
    wording, labels = _wording().subject, {}
    for id, text in options:
        name = id.replace("_", " ")
        examples = tuple(example.format(name=name, text=text) for example in wording.option_examples)
        labels[id] = Label(description=f"{name.capitalize()}. {text}", examples=examples)
    labels[NO_OPTION] = Label(description=wording.no_option, examples=(*wording.no_option_examples, title))
    return Question("subject", wording.question, labels)


@lru_cache(maxsize=256)
def _support_question(option: str) -> Question:
    wording, name = _wording().support, option.replace("_", " ")

    def label(description: str, examples: Sequence[str]) -> Label:
        return Label(description=description, examples=tuple(text.format(name=name) for text in examples))

    labels = {
        SUPPORTS: label(wording.supports, wording.supports_examples),
        "other": label(wording.other, wording.other_examples),
    }
    return Question("support", wording.question.format(name=name), labels)
