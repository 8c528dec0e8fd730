"""The parts of a conformance check: its outcomes, its `Finding`, and `Checklist`, which runs checks."""

from __future__ import annotations

import inspect
import json
import sysconfig
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import attrs

from poc.errors import PocError, describe

Check = Callable[[Any], str | None]
"""A function that raises to fail, and may return a remark. Its name and docstring are shown to the user."""

_CORE = Path(__file__).parents[1]
_LIBRARIES = Path(sysconfig.get_path("stdlib"))


class Failed(PocError):
    """A check failed. The message says what it saw and the likely cause."""


class Skipped(PocError):
    """A check could not run. The message says why."""


@attrs.frozen
class Finding:
    """The result of one check. `message` says why it failed or was skipped, or adds a remark."""

    kind: str
    subject: str
    check: str
    claim: str
    status: Literal["passed", "failed", "skipped"]
    message: str = ""
    warnings: tuple[str, ...] = ()
    exchanges: tuple[Mapping[str, Any], ...] = ()
    """What an agent was sent and answered, in order, as `{"what": ..., "content": ...}`."""


class Warned(PocError):
    """A check passed with warnings, which are the exception's arguments."""


@attrs.frozen
class CheckOptions:
    simulator: str | None = None
    model: str | None = None
    options: Mapping[str, Any] = attrs.field(factory=dict)


@attrs.define
class Checklist:
    """The checks of one engine, simulator or other subject.

    `gates` run first and in order. Once one does not pass, every later check is skipped.
    """

    kind: str
    name: str
    case: Any
    """The argument that each check is called with."""
    gates: Sequence[Check]
    others: Sequence[Check] = ()
    _found: dict[Check, Finding] = attrs.field(factory=dict, init=False)

    @property
    def checks(self) -> list[Check]:
        return [*self.gates, *self.others]

    def run(self, check: Check) -> Finding:
        if check not in self._found:
            claim = (inspect.getdoc(check) or "").partition("\n")[0]
            result = self._try(check)
            exchanges = tuple(getattr(self.case, "exchanges", {}).get(check, ()))
            self._found[check] = Finding(self.kind, self.name, name_of(check), claim, *result, exchanges)
        return self._found[check]

    def _try(self, check: Check) -> tuple[Literal["passed", "failed", "skipped"], str, tuple[str, ...]]:
        for gate in self.gates[: self.checks.index(check)]:
            if self.run(gate).status != "passed":
                return "skipped", f"It needs {name_of(gate)} to pass.", ()
        try:
            return "passed", check(self.case) or "", ()
        except Warned as warned:
            return "passed", "", warned.args
        except Skipped as reason:
            return "skipped", str(reason), ()
        except Failed as failure:
            return "failed", str(failure), ()
        except (Exception, SystemExit) as error:  # noqa: BLE001 - a plugin's code; the cause is reported
            return "failed", located(error), ()


def name_of(check: Check) -> str:
    return check.__name__.replace("_", "-")


def require_json(value: object, advice: str, where: str = "") -> None:
    """Raise `Failed`, with the cause between `where` and `advice`, unless the value is strict JSON."""
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise Failed(f"{where}{error}. {advice}") from None


def located(error: BaseException) -> str:
    """The error's message, with the last line of the plugin's own code in its traceback."""
    frames: list[traceback.FrameSummary] = []
    link: BaseException | None = error
    while link:
        frames += traceback.extract_tb(link.__traceback__)
        link = link.__cause__
    files = [(Path(frame.filename), frame) for frame in frames if not frame.filename.startswith("<")]
    outside = [frame for path, frame in files if not _is_library_code(path)]
    if not outside:
        return describe(error)
    return f"{describe(error)} (in {outside[-1].name}, {outside[-1].filename}:{outside[-1].lineno})"


def _is_library_code(path: Path) -> bool:
    standard = path.is_relative_to(_LIBRARIES) and "site-packages" not in path.parts
    return standard or path.is_relative_to(_CORE) or bool({"pydantic", "cattrs", "attr"} & set(path.parts))
