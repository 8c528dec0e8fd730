"""What a check is, and how a list of them is run on one subject."""

from __future__ import annotations

import inspect
import sysconfig
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import attrs

from poc.errors import PocError, describe

Check = Callable[[Any], str | None]
"""Its name and the first line of its docstring are shown. It may return a remark."""

_CORE = Path(__file__).parents[1]
_LIBRARIES = Path(sysconfig.get_path("stdlib"))


class Failed(PocError):
    """What a check saw, and the likely cause."""


class Skipped(PocError):
    """Why a check could not be made."""


@attrs.frozen
class Finding:
    """One check of one thing. `message` says why it failed or was skipped, or adds a remark."""

    kind: str
    subject: str
    check: str
    claim: str
    status: Literal["passed", "failed", "skipped"]
    message: str = ""
    warnings: tuple[str, ...] = ()


class Doubts(PocError):
    """The check passed, with things worth a look."""


@attrs.frozen
class CheckOptions:
    simulator: str | None = None
    model: str | None = None
    options: Mapping[str, Any] = attrs.field(factory=dict)


@attrs.define
class Subject:
    """`gates` come first, in order, and once one fails there is no sense in the checks after it."""

    kind: str
    name: str
    case: Any
    """What each check is given."""
    gates: Sequence[Check]
    others: Sequence[Check] = ()
    _found: dict[Check, Finding] = attrs.field(factory=dict, init=False)

    @property
    def checks(self) -> list[Check]:
        return [*self.gates, *self.others]

    def run(self, check: Check) -> Finding:
        if check not in self._found:
            claim = (inspect.getdoc(check) or "").partition("\n")[0]
            self._found[check] = Finding(self.kind, self.name, name_of(check), claim, *self._try(check))
        return self._found[check]

    def _try(self, check: Check) -> tuple[Literal["passed", "failed", "skipped"], str, tuple[str, ...]]:
        for gate in self.gates[: self.checks.index(check)]:
            if self.run(gate).status != "passed":
                return "skipped", f"It needs {name_of(gate)} to pass.", ()
        try:
            return "passed", check(self.case) or "", ()
        except Doubts as doubts:
            return "passed", "", doubts.args
        except Skipped as reason:
            return "skipped", str(reason), ()
        except Failed as failure:
            return "failed", str(failure), ()
        except (Exception, SystemExit) as error:  # noqa: BLE001 - a stranger's code; the cause is reported
            return "failed", located(error), ()


def name_of(check: Check) -> str:
    return check.__name__.replace("_", "-")


def located(error: BaseException) -> str:
    """The error, and the last line of the plugin's own code that it passed through."""
    frames: list[traceback.FrameSummary] = []
    link: BaseException | None = error
    while link:
        frames += traceback.extract_tb(link.__traceback__)
        link = link.__cause__
    files = [(Path(frame.filename), frame) for frame in frames if not frame.filename.startswith("<")]
    outside = [frame for path, frame in files if not _is_machinery(path)]
    if not outside:
        return describe(error)
    return f"{describe(error)} (in {outside[-1].name}, {outside[-1].filename}:{outside[-1].lineno})"


def _is_machinery(path: Path) -> bool:
    standard = path.is_relative_to(_LIBRARIES) and "site-packages" not in path.parts
    return standard or path.is_relative_to(_CORE) or bool({"pydantic", "cattrs", "attr"} & set(path.parts))
