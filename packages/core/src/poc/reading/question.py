"""A question that a world asks about text, with the labels that can answer it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
from pydantic import Field

from poc.errors import BadInput
from poc.files import Content
from poc.files.json_values import digest

Answer = Mapping[str, float]
"""The labels that apply to one text, each with a confidence above 0 and up to 1."""
Grammar = Callable[[str, Mapping[str, Any]], Answer]


class Label(Content):
    """One possible answer. Write the description and the examples for a reader who does not know the game."""

    description: str = Field(min_length=1)
    examples: tuple[str, ...] = ()
    phrases: tuple[str, ...] = Field((), description="What `words` looks for. Default: the examples' words.")
    aliases: tuple[str, ...] = Field(
        (), description="Other names that the label may have in a file of cases."
    )


class _QuestionFile(Content):
    format_version: int = Field(1, le=1)
    text: str
    labels: dict[str, Label]
    multiple: bool = False
    counterexamples: tuple[str, ...] = ()
    evidence: str = ""


@attrs.frozen(slots=False, eq=False)
class Question:
    """What a world needs to know about a text.

    Exactly one label applies to a text, and the last is the one for a text that fits no other. With
    `multiple`, any number apply, and `counterexamples` are texts to which none does.
    """

    id: str
    text: str
    labels: Mapping[str, Label]
    multiple: bool = attrs.field(default=False, kw_only=True)
    counterexamples: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    context: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)
    """JSON values that bear on the answer, such as the option that was chosen. See `given`."""
    evidence: str = attrs.field(default="", kw_only=True)
    """The name in the context of a list of sentences, if texts are to be judged against them."""
    grammar: Grammar | None = attrs.field(default=None, kw_only=True)
    """`grammar(text, context)`: the world's own word rules, which `words` uses in place of `phrases`."""
    head: Path | None = attrs.field(default=None, kw_only=True)
    """A trained classifier for `local`. Without one, `local` picks the label of the nearest example."""
    cases: Path | None = attrs.field(default=None, kw_only=True)
    """Labelled texts for `poc exam`."""

    def __attrs_post_init__(self) -> None:
        if not self.labels:
            raise BadInput(f"The question {self.id!r} needs at least one label.")
        if not isinstance(self.labels, Mapping) or not all(
            isinstance(v, Label) for v in self.labels.values()
        ):
            raise BadInput(
                f"Give the labels of the question {self.id!r} as {{name: Label(description=...)}}."
            )

    @classmethod
    def read(cls, path: Path | str, grammar: Grammar | None = None) -> Question:
        """Load `NAME.toml`, with the head `NAME.npz` and the cases `NAME.csv` if they are beside it."""
        path = Path(path)
        file = _QuestionFile.read(path)
        head, cases = (
            found if found.is_file() else None for found in map(path.with_suffix, (".npz", ".csv"))
        )
        return cls(
            path.stem,
            file.text,
            file.labels,
            multiple=file.multiple,
            counterexamples=file.counterexamples,
            evidence=file.evidence,
            grammar=grammar,
            head=head,
            cases=cases,
        )

    def given(self, /, **context: Any) -> Question:
        """The same question with this context."""
        # Worlds call this on every turn, so the fields and the cached key are copied without a check.
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), key=self.key, context=context)
        return copy

    def given_evidence(self) -> tuple[str, ...]:
        """The sentences that texts are judged against. Raises `BadInput` if the context lacks them."""
        if not self.evidence:
            return ()
        given = self.context.get(self.evidence)
        if not isinstance(given, (list, tuple)) or not all(isinstance(item, str) for item in given):
            raise BadInput(
                f"The question {self.id!r} needs a list of sentences as {self.evidence!r} in its context."
            )
        return tuple(given)

    @cached_property
    def key(self) -> str:
        """A hash of the wording and the labels, for caches. It leaves out the context."""
        labels = [[name, label.model_dump()] for name, label in self.labels.items()]
        wording = [self.id, self.text, labels, self.multiple, self.counterexamples]
        return digest([*wording, self.evidence] if self.evidence else wording)
