"""Finds the tools and arguments that a check names and no episode uses.

A rule about a misspelt one would pass or fail every episode without a word.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from poc.errors import did_you_mean
from poc.files.printable import line
from poc.judges.checks import Check
from poc.judges.rules import Called, calls_by_turn
from poc.judges.transcript import Transcript


class ToolsUsed:
    def __init__(self, checks: Sequence[Check]) -> None:
        self.checks = [check for check in checks if check.tools]
        self._has_read = False
        self._arguments: dict[str, set[str]] = defaultdict(set)
        """The names of the arguments that each tool was called with."""
        self._found: dict[str, set[str]] = defaultdict(set)
        """For each check, the arguments that it tests and that some call had."""

    def add(self, transcript: Transcript) -> None:
        self._has_read = True
        for _, call in calls_by_turn(transcript):
            self._arguments[call.name].update(call.arguments if isinstance(call.arguments, dict) else ())
            for check in self.checks:
                if isinstance(check.judge, Called) and call.name in check.tools:
                    self._found[check.info.name] |= check.judge.arguments_in(call)

    def warnings(self) -> Iterator[str]:
        for check in self.checks if self._has_read else ():
            name, called = check.info.name, [tool for tool in check.tools if tool in self._arguments]
            for tool in (tool for tool in check.tools if tool not in called):
                hint = _hint(tool, self._arguments, "Tools called")
                yield f"Check {name}: no episode calls {tool!r}.{hint}"
            if called and isinstance(check.judge, Called):
                given = {argument for tool in called for argument in self._arguments[tool]}
                for path in (path for path in check.judge.arguments if path not in self._found[name]):
                    hint = _hint(path, given, "Arguments given")
                    yield f"Check {name}: no call of {' or '.join(called)} has the argument {path!r}.{hint}"


def _hint(name: str, used: Collection[str], heading: str) -> str:
    return f"{did_you_mean(name, used)} {heading}: {line(', '.join(sorted(used)), 300) or 'none'}."
