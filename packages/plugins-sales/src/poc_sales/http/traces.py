"""Builds traces and summaries from a match's event log."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from statistics import median
from typing import Any

from poc_sales.http.narration import Event
from poc_server import Document, Services

SESSIONS = "sales.session"
_SIDES = {"left": "L", "right": "R"}
_LONG_WORDS = 35


def log_name(session_id: str) -> str:
    return f"sales/{session_id}"


def completion(events: Sequence[Event]) -> Event:
    queries = _counts(events)["cg_by_endpoint"]
    event: Event = {
        "event": "session_complete",
        "cg_cache": {},
        "cg_endpoint_calls": queries,
        "use_query_auto": False,
    }
    for side in _SIDES:
        figures = _figures(events, side)
        event |= {f"{side}_outcome": figures["outcome"], f"{side}_reason": figures["reason"]}
        event[f"{side}_persuasion_final"] = figures["end"]
    return event


async def trace_of(session: Document, services: Services) -> dict[str, Any]:
    log = await services.logs.read(log_name(session.id))
    events = [
        entry.data | {"seq": entry.seq, "t": round(entry.created_at - session.created_at, 3)} for entry in log
    ]
    run = session.data["run"]
    return {
        "session_id": session.id,
        "opp_id": run["opp_id"],
        "scenario_meta": session.data["scenario"] | run,
        "started_at": datetime.fromtimestamp(session.created_at, UTC).isoformat(timespec="seconds"),
        "events": events,
        "summary": {
            "n_events": len(events),
            "duration_s": events[-1]["t"] if events else 0.0,
            **_counts(events),
        },
    }


async def entry_of(session: Document, services: Services) -> dict[str, Any]:
    """The match's row in the list of traces. A finished match has it stored."""
    meta = session.data["scenario"] | session.data["run"]
    played = {name: meta[name] for name in ("scenario_id", "engine_left", "engine")}
    if "entry" in session.data:
        return played | dict(session.data["entry"])
    trace = await trace_of(session, services)
    summary, events = trace["summary"], trace["events"]
    sides = {
        f"{s}_{name}": value for side, s in _SIDES.items() for name, value in _figures(events, side).items()
    }
    said = [e for e in events if e["event"] == "right_msg" and e["role"] == "agent" and not e.get("seed")]
    words = [len(event["text"].split()) for event in said]
    best = sides["L_max"], sides["R_max"]
    return {
        **played,
        **{name: trace[name] for name in ("session_id", "opp_id", "started_at")},
        **{name: summary[name] for name in ("duration_s", "n_events")},
        "n_llm_calls": sum(summary["llm_by_stage"].values()),
        "n_cg_calls": sum(summary["cg_by_endpoint"].values()),
        "n_gate_firings": sum(summary["gate_by_name"].values()),
        "company": meta["tenant"],
        "cluster_id": meta["diversity_bucket"],
        "opp_type": next((e["opp_type"] for e in events if e["event"] == "session_started"), None),
        "demo_label": f"{meta['scenario_id']}: {meta['engine_left']} vs {meta['engine']}",
        "is_hard": meta["hard_customer"],
        **sides,
        "delta_max": None if None in best else round(best[1] - best[0], 3),
        "r_msg_count": len(words),
        "r_msg_median_len": median(words) if words else 0,
        "r_msg_max_len": max(words, default=0),
        "r_msg_pct_over_35": round(100 * sum(n > _LONG_WORDS for n in words) / max(len(words), 1), 1),
    }


def _figures(events: Sequence[Event], side: str) -> dict[str, Any]:
    scores = [e["score"] for e in events if e["event"] == f"{side}_score" and not e.get("seed")]
    end = next((e for e in events if e["event"] == f"{side}_complete"), {})
    last = scores[-1] if scores else None
    return {
        "max": max(scores, default=None),
        "end": last,
        "outcome": end.get("outcome"),
        "reason": end.get("reason"),
    }


def _counts(events: Sequence[Event]) -> dict[str, dict[str, int]]:
    stages = (stage for event in events if event["event"] == "stages" for stage in event["stages"])
    queries = sum(event.get("knowledge_calls", 0) for event in events if event["event"].endswith("_msg"))
    return {
        "llm_by_stage": Counter(purpose for event in events for purpose in event.get("model_calls", ())),
        "cg_by_endpoint": {"query": queries} if queries else {},
        "gate_by_name": Counter(str(e["gate"]) for e in events if e["event"] == "compliance_gate_fired"),
        "chain_stage_by_name": Counter(str(s.get("stage")) for s in stages if s.get("outcome") != "skipped"),
    }
