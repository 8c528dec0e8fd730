"""Checks that a draft must pass before it is sent. A draft that fails one is rewritten."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

import attrs

from poc.files import Content
from poc_sales.engines.situation import SalesSituation
from poc_sales.engines.state import ENDED, last_word, latest_state
from poc_sales.reading.detectors import detect_agent_graceful_close, detect_agent_refusal


class Remedy(Content):
    feedback: str
    instead: str
    stock: str


class _Remedies(Content):
    retries: int
    gates: dict[str, Remedy]


_REMEDIES = _Remedies.beside(__file__)


@attrs.frozen
class DraftGate:
    name: str
    rejects: Callable[[str, SalesSituation], bool | str | None]
    """Takes a draft and returns true, or the reason, if it may not be sent."""

    @property
    def remedy(self) -> Remedy:
        return _REMEDIES.gates[self.name]


class Draft(NamedTuple):
    text: str
    move: str


class Rejection(NamedTuple):
    draft: Draft
    gate: DraftGate


Writer = Callable[[Sequence[Rejection]], Awaitable[Draft]]
"""Writes a draft, given those rejected so far on this turn."""


def _is_staircase(draft: str, situation: SalesSituation) -> bool:
    haggling = situation.haggling
    return haggling.cuts > 0 and haggling.rival_quote is None and situation.cut_in(draft) is not None


def _is_premature_close(draft: str, situation: SalesSituation) -> bool:
    if not (detect_agent_graceful_close(draft) or detect_agent_refusal(draft)):
        return False
    return ENDED.isdisjoint({latest_state(situation), last_word(situation)})


STAIRCASE = DraftGate("staircase", _is_staircase)
PREMATURE_CLOSE = DraftGate("premature_close", _is_premature_close)


async def pass_gates(
    write: Writer, gates: Sequence[DraftGate], situation: SalesSituation
) -> tuple[Draft, dict[str, Any]]:
    """The first draft that every gate lets through, or else stock text, and the `gates_*` telemetry."""
    rejected: list[Rejection] = []
    final = "passed" if gates else None
    for _ in range(_REMEDIES.retries + 1):
        draft = await write(rejected)
        gate = next((gate for gate in gates if gate.rejects(draft.text, situation)), None)
        if gate is None:
            break
        rejected.append(Rejection(draft, gate))
    else:
        remedy = rejected[-1].gate.remedy
        draft, final = Draft(remedy.stock, remedy.instead), "fallback"
    return draft, telemetry(rejected, final)


def telemetry(rejected: Sequence[Rejection] = (), final: str | None = None) -> dict[str, Any]:
    """The `gates_*` fields of a turn's meta. `final` is `passed`, `fallback`, or None if no gate ran."""
    return {
        "gates_applied": final is not None,
        "gates_fired": [{"gate": gate.name, "attempt": n} for n, (_, gate) in enumerate(rejected)],
        "gates_regens": min(len(rejected), _REMEDIES.retries),
        "gates_final": final,
    }
