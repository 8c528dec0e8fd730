"""`paired_summary`: wins counted per arm and per pair of episodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from poc.errors import BadInput

__all__ = ["paired_summary"]

Slot = tuple[str, int, int]
"""`(scenario, repeat, index among duplicates)`. Two arms' episodes in the same slot are a pair."""


def slots(episodes: Iterable[tuple[str, int]]) -> list[Slot]:
    """A slot for each (scenario, repeat), so that a scenario listed twice counts as played twice."""
    seen: dict[tuple[str, int], int] = {}
    found = []
    for episode in episodes:
        seen[episode] = seen.get(episode, -1) + 1
        found.append((*episode, seen[episode]))
    return found


def has_winning(endings: Iterable[tuple[object, bool]]) -> bool:
    """Whether the game can be won, given each `(outcome, forfeit)`. A forfeit is `lost` in any game."""
    seen = set(endings)
    played_out = {outcome for outcome, forfeit in seen if not forfeit}
    return bool(played_out & {"won", "lost"}) or (("lost", True) in seen and "finished" not in played_out)


def paired_summary(results_by_arm: Mapping[str, Iterable[Mapping[str, Any]]]) -> dict[str, Any]:
    """`{n_scenarios, arms: {arm: {n, won, win_rate}}}` and, for exactly two arms, `pairwise`.

    A result needs only `scenario_id` and `outcome`. Errors are in neither `n` nor the pairs. `win_rate`
    has three decimals, and is None when `n` is 0 or the game has no winning.
    """
    results = {arm: list(given) for arm, given in results_by_arm.items()}
    outcomes = {arm: _outcomes(arm, given) for arm, given in results.items()}
    winnable = has_winning((r["outcome"], bool(r.get("forfeit"))) for arm in results.values() for r in arm)
    wins = {
        arm: {slot: outcome == "won" for slot, outcome in played.items() if outcome != "error"}
        for arm, played in outcomes.items()
    }
    summary: dict[str, Any] = {
        "n_scenarios": len({slot[0] for played in outcomes.values() for slot in played}),
        "arms": {
            arm: {
                "n": len(won),
                "won": sum(won.values()),
                "win_rate": round(sum(won.values()) / len(won), 3) if won and winnable else None,
            }
            for arm, won in wins.items()
        },
    }
    if len(wins) == 2:
        (a, first), (b, second) = wins.items()
        leads = Counter(second[slot] - first[slot] for slot in first.keys() & second.keys())
        summary["pairwise"] = {f"{a}_better": leads[-1], f"{b}_better": leads[1], "ties": leads[0]}
    return summary


def _outcomes(arm: str, results: list[Mapping[str, Any]]) -> dict[Slot, object]:
    for index, result in enumerate(results):
        if not isinstance(result, Mapping) or "scenario_id" not in result or "outcome" not in result:
            raise BadInput(f"Result {index} of arm {arm!r} must be a dict with scenario_id and outcome.")
    keys = slots((str(result["scenario_id"]), result.get("repeat") or 0) for result in results)
    return {slot: result["outcome"] for slot, result in zip(keys, results, strict=True)}
