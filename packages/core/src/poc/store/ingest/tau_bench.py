"""Reads the result files of tau-bench and tau2-bench."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from poc.store.ingest.messages import Message, chat_messages
from poc.store.ingest.source import Entry
from poc.store.ingest.transcript import (
    Transcript,
    Transcripts,
    error_text,
    id_of,
    number,
    required,
    score_of,
    table,
    tables,
    trial_of,
)
from poc.store.result import Usage

_SHORTFALLS = {
    "r_actions": "wrong database state",
    "DB": "wrong database state",
    "r_outputs": "information not given",
    "COMMUNICATE": "information not given",
    "ACTION": "expected action missing",
    "ENV_ASSERTION": "wrong environment state",
    "NL_ASSERTION": "assertion not met",
}
"""What it means when each part of the reward is below 1."""
_FAULTS = ("infrastructure_error", "unexpected_error", "user_error")
"""The endings in tau2-bench that are not the agent's doing."""


def read_first(entries: Sequence[Entry]) -> Transcripts:
    found = []
    for entry in entries:
        with entry.read() as row:
            info, messages = table(row, "info"), chat_messages(required(row, "traj"))
            found.append(
                Transcript(
                    entry=entry,
                    id=id_of(required(row, "task_id"), "task_id"),
                    trial=trial_of(row.get("trial"), "trial"),
                    messages=messages,
                    score=score_of(required(row, "reward"), "reward"),
                    error=error_text(info.get("error")),
                    ending=_ending(info, messages),
                    causes=_shortfalls(table(info, "reward_info", "info")),
                    attributes=_expected(table(info, "task")),
                )
            )
    return Transcripts("tau-bench", found)


def read_second(results: Entry) -> Transcripts:
    info = table(results.value, "info")
    tasks = {str(task.get("id")): task for task in tables(results.value.get("tasks"))}
    found = []
    for entry in results.items("simulations"):
        with entry.read() as row:
            task_id, reward = id_of(required(row, "task_id"), "task_id"), table(required(row, "reward_info"))
            ending, basis = str(row.get("termination_reason") or ""), reward.get("reward_basis")
            parts = table(reward, "reward_breakdown")
            given = [] if ending in _FAULTS and not row.get("messages") else required(row, "messages")
            found.append(
                Transcript(
                    entry=entry,
                    id=task_id,
                    trial=trial_of(row.get("trial"), "trial"),
                    messages=chat_messages(given),
                    score=score_of(required(reward, "reward"), "reward") if reward else None,
                    error=ending if ending in _FAULTS else "",
                    ending=ending,
                    causes=_shortfalls(
                        {name: parts[name] for name in parts if not isinstance(basis, list) or name in basis}
                    ),
                    attributes=_expected(table(tasks, task_id, "evaluation_criteria")),
                    usage=_usage(row),
                )
            )
    setup = {
        "domain": table(info, "environment_info").get("domain_name"),
        "user": table(info, "user_info").get("llm"),
    }
    return Transcripts("tau2-bench", found, str(table(info, "agent_info").get("llm") or ""), setup)


def _ending(info: Mapping[str, Any], messages: Sequence[Message]) -> str:
    """How it ended, which tau-bench does not record. It grades only what ends within its step limit."""
    last = messages[-1] if messages else {}
    if "###STOP###" in (last.get("content") or ""):
        return "user_stop"
    if last.get("name") == "transfer_to_human_agents":
        return "transferred"
    return "max_steps" if "reward_info" in info and not info["reward_info"] else ""


def _shortfalls(parts: Mapping[str, Any]) -> tuple[str, ...]:
    short = [name for name in parts if name in _SHORTFALLS and (number(parts[name]) or 0) < 1]
    return tuple(_SHORTFALLS[name] for name in short)


def _expected(task: Mapping[str, Any]) -> dict[str, Any]:
    if "actions" not in task:
        return {}
    names = [str(action.get("name")) for action in tables(task["actions"])]
    return {"expected_calls": len(names), "expected_tools": sorted(set(names))}


def _usage(row: Mapping[str, Any]) -> Usage:
    """The model use of the agent and of the simulated user."""
    used = [usage for message in tables(row.get("messages")) if (usage := table(message, "usage"))]
    costs = [number(row.get(name)) for name in ("agent_cost", "user_cost")]
    return Usage(
        calls=len(used),
        input_tokens=int(sum(number(usage.get("prompt_tokens")) or 0 for usage in used)),
        output_tokens=int(sum(number(usage.get("completion_tokens")) or 0 for usage in used)),
        cost=None if None in costs else sum(filter(None, costs)),
    )
