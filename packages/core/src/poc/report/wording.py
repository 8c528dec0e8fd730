"""How the HTML report writes ids, and what it advises someone who reads it in the web app."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from poc.report.advice import IN_THE_APP
from poc.report.findings import Findings


class Wording:
    """Writes a report's `ids` as words. Its `arms` keep the names that the user gave them.

    `names` says how to write an id or a word of one. `in_app` is for a reader with no command line.
    """

    def __init__(
        self,
        ids: Iterable[str],
        arms: Iterable[str],
        names: Mapping[str, str] | None = None,
        *,
        in_app: bool = False,
    ) -> None:
        self.in_app = in_app
        self._names = names or {}
        self._arms = set(arms)
        self._ids = set(ids) - self._arms
        # In a sentence, "us" may be an ordinary word, so only ids that join several words are looked for.
        joined = [id for id in self._ids if re.search(r"[a-z][_.][a-z\d]", id)]
        known = "|".join(map(re.escape, sorted([*joined, *self._arms], key=len, reverse=True)))
        self._known = re.compile(rf"(?<![\w/-])(?:{known or '$^'})(?![\w/=-])")

    def phrase(self, id: str) -> str:
        """`goal:us_resupply` as "goal: US resupply". The web app's `phrase` writes ids in the same way."""
        if id in self._names:
            return self._names[id]
        spaced = re.sub(r"(?<=[a-z])[.:](?=[a-z])", ": ", id)
        return re.sub(r"[^\W_]+", lambda word: self._names.get(word[0], word[0]), spaced).replace("_", " ")

    def text(self, text: str) -> str:
        """A heading or a cell."""
        if text in self._ids:
            return self.phrase(text)
        return self._known.sub(lambda id: id[0] if id[0] in self._arms else self.phrase(id[0]), text)

    def prose(self, text: str) -> str:
        """Sentences. In the app, advice for the command line gives way to what can be done there."""
        for advice, replacement in IN_THE_APP.items() if self.in_app else ():
            text = text.replace(advice, replacement)
        return self.text(text)

    def option(self, name: str, value: object) -> str:
        """One of the simulator's options."""
        return self._named(name, ("on" if value else "off") if isinstance(value, bool) else str(value))

    def move(self, move: Mapping[str, object]) -> str:
        given = {name: str(value) for name, value in move.items() if value not in (None, "")}
        return ", ".join(self._named(name, value) for name, value in given.items())

    def _named(self, name: str, value: str) -> str:
        return f"{self.phrase(name)}: {self.phrase(value) if value.isidentifier() else value}"


def ids_in(findings: Findings) -> Iterable[str]:
    """The ids that a report may show: those of metrics, checks, causes, endings and seats."""
    yield findings.metric.name
    yield from (check.info.name for check in findings.checks)
    yield from (cause.name for cause in findings.loss_causes)
    yield from (part.field for part in findings.slices)
    for arm in findings.arms.values():
        yield from (*arm.endings, *arm.measures, *arm.played_by, *(cause.kind for cause in arm.causes))
