"""The question about what a pitch claims, and how its labels map to `Claim`s."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from poc.reading import Answer, Question
from poc_boardsim.reading.clauses import clauses_about
from poc_boardsim.reading.grammar import claims_in
from poc_boardsim.topics import CLAIM_OF_LABEL, Claim, labels_of

Read = Callable[[Sequence[tuple[Question, Sequence[str]]], Callable[..., Any]], Any]
"""The simulator's `read` method."""


def _grammar(pitch: str, context: Mapping[str, Any]) -> Answer:
    about = clauses_about(pitch, context.get("decision", ""), context.get("rivals", ()))
    return labels_of([claim for words in about for claim in claims_in(words)])


CLAIMS = Question.read(Path(__file__).parent / "questions" / "claims.toml", grammar=_grammar)


def claims_of(labels: Iterable[str]) -> list[Claim]:
    return [CLAIM_OF_LABEL[label] for label in labels]


def read_whole(read: Read, pitch: str, decision: str, rivals: Sequence[str]) -> Any:
    """The turn's inputs, or an awaitable of them: the claims that the reader finds in this one text."""
    if not pitch:
        return {"claims": []}
    question = CLAIMS.given(decision=decision, rivals=rivals)
    return read([(question, [pitch])], lambda answers: {"claims": claims_of(answers[0])})
