"""`Job`, one episode to play, and the encoding of its result for the disk."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic_core import to_json

from poc.runner.plan import Plan, Unit
from poc.store.result import Score


class Job(NamedTuple):
    arm: int
    """An index into the run's arms."""
    unit: Unit
    repeat: int
    attempt: int = 1


class EncodedResult(NamedTuple):
    score: Score
    content: bytes


class Halt(Exception):
    """Stops a run early: it is decided, or it may spend no more."""


def all_jobs(plan: Plan, arms: int) -> Iterator[Job]:
    """Every job, with the arms alternating, so that a run stopped early still has paired results."""
    if plan.config.until_decided:
        slots = ((unit, repeat) for unit in plan.units for repeat in range(plan.config.repeats))
    else:
        slots = ((unit, repeat) for repeat in range(plan.config.repeats) for unit in plan.units)
    return (Job(arm, unit, repeat) for unit, repeat in slots for arm in range(arms))


def encode_result(job: Job, result: Mapping[str, Any], setup: Mapping[str, Any]) -> EncodedResult:
    """Encode a result file. The record goes last, so that the outcome is at the top.

    The record is not indented, since spaces would be much of a long game's file.
    """
    head = {name: value for name, value in result.items() if name != "record"}
    head |= {"attempts": job.attempt, "config": {**setup, "scenario": job.unit.digest}}
    opening = to_json(head, indent=1, inf_nan_mode="null").removesuffix(b"\n}")
    record = to_json(result.get("record"), inf_nan_mode="null")
    return EncodedResult(Score.of(head), b'%b,\n "record": %b\n}' % (opening, record))
