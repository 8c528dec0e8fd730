"""The questions about concerns and decisions, as one domain puts them to a reader."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from poc import DomainPack
from poc.reading import Answer, Label, Question
from poc_sales.domains.definition import SALES, STOCK, Concern, Definition
from poc_sales.domains.donation import DonationDomainPack
from poc_sales.domains.keywords import Keywords, distinctive_words, raised_in, scores
from poc_sales.domains.sales import definition_of, reply_in
from poc_sales.reading.message import answers_in
from poc_sales.reading.questions import ANSWER, OBJECTION, QUESTIONS, REPLY

_TELLING_WORDS = 4


class DomainQuestions:
    """A domain with the concerns of sales gets the questions of sales, and so their trained heads."""

    def __init__(self, domain: DomainPack | None) -> None:
        definition = definition_of(domain)
        self.answer, self.objection, self.reply = ANSWER, OBJECTION, _reply(definition)
        self.keywords = tuple(Keywords(name, role, ()) for name, role in definition.roles.items())
        """What shows each concern in a customer's message."""
        if definition.roles != SALES.roles:
            self.keywords = _objection_keywords(definition)
            self.answer, self.objection = _answer(definition), _objection(definition, self.keywords)
        own = {question.id: question for question in (self.answer, self.objection, self.reply)}
        self.all = tuple(own.get(question.id, question) for question in QUESTIONS)
        if isinstance(domain, DonationDomainPack):
            self.reply = REPLY.given(domain=DonationDomainPack.name)
        self.hinted = {concern: self.answer.given(concern=concern) for concern in definition.held}
        """`answer`, for a reader that is told which concern is on the table."""


def _answer(definition: Definition) -> Question:
    examples = {name: (*held.answers, *definition.fact_sheet[name]) for name, held in definition.held.items()}
    labels = {
        name: Label(description=f"It answers this concern: {concern.description}", examples=examples[name])
        for name, concern in definition.held.items()
    }
    words = distinctive_words(examples)
    keywords = tuple(Keywords(name, role, words[name]) for name, role in definition.roles.items())
    none = ANSWER.counterexamples[1:]
    grammar = partial(_answered, keywords)
    return Question(ANSWER.id, ANSWER.text, labels, multiple=True, counterexamples=none, grammar=grammar)


def _answered(keywords: tuple[Keywords, ...], text: str, context: Mapping[str, Any]) -> Answer:
    role = next((each.role for each in keywords if each.concern == context.get("concern")), None)
    return scores(text, keywords, answers_in(text, role))


def _objection_keywords(definition: Definition) -> tuple[Keywords, ...]:
    # A word of the stock replies says nothing about a concern.
    tables = (STOCK.reactions, STOCK.intents, definition.phrases)
    stock = {"": [phrase for table in tables for phrases in table.values() for phrase in phrases]}
    words = distinctive_words(stock | {name: _said(concern) for name, concern in definition.held.items()})
    return tuple(
        Keywords(name, concern.role, (*concern.keywords, *_fixed_parts(concern)), words[name])
        for name, concern in definition.held.items()
    )


def _fixed_parts(concern: Concern) -> list[str]:
    """The runs of words in its phrases that are long enough to know it by."""
    parts = [part for phrase in concern.says for part in re.split(r"[.!?]|\{\w+\}", phrase)]
    return [part.strip(" ,") for part in parts if len(part.split()) >= _TELLING_WORDS]


def _objection(definition: Definition, keywords: tuple[Keywords, ...]) -> Question:
    labels = {
        name: Label(description=concern.description, examples=_said(concern))
        for name, concern in definition.held.items()
    }
    none, grammar = OBJECTION.counterexamples, partial(_raised, keywords)
    if request := definition.win.request:
        none += request.examples
    return Question(
        OBJECTION.id, OBJECTION.text, labels, multiple=True, counterexamples=none, grammar=grammar
    )


def _raised(keywords: tuple[Keywords, ...], text: str, context: Mapping[str, Any]) -> Answer:
    return raised_in(text, keywords)


def _said(concern: Concern) -> tuple[str, ...]:
    return tuple(text.format(price="20", counter="20", rival="20", percent="20") for text in concern.says)


def _reply(definition: Definition) -> Question:
    given = definition.win.decisions
    own = {name: Label(description=d.description, examples=d.examples) for name, d in given.items()}
    if not own:
        return REPLY
    labels = {name: REPLY.labels[name] for name in ("accept", "decline")} | own
    says = tuple(_said(concern)[0] for concern in definition.held.values())
    undecided = REPLY.labels["open"]
    labels["open"] = Label(description=undecided.description, examples=(*undecided.examples, *says))
    return Question(REPLY.id, REPLY.text, labels, grammar=partial(_replied, definition))


def _replied(definition: Definition, text: str, context: Mapping[str, Any]) -> Answer:
    return {reply_in(text, definition): 1.0}
