"""What runs in a worker: a batch of jobs in, finished results out."""

from __future__ import annotations

import asyncio
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from poc.providers import ModelSession, ProviderError
from poc.runner.jobs import EncodedResult, Job, encode_result
from poc.runner.local import Concurrency, play_locally
from poc.runner.workers.payload import Payload, unpack

_PARENT_CHECK_S = 0.5
_unpacking = threading.Lock()


class _Thread(threading.local):
    """One loop serves all of a thread's batches, so that connections to models stay open."""

    @cached_property
    def loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.new_event_loop()


_thread = _Thread()


class Batch(NamedTuple):
    jobs: Sequence[Job]
    concurrency: Concurrency
    caps: Mapping[str, Any]
    """Its part of the run's budget, as `ModelSession` arguments."""


class Delivery(NamedTuple):
    results: Mapping[int, EncodedResult]
    """By place in the batch. Some are missing if the batch was stopped."""
    spend: Mapping[str, Any]
    stopped: tuple[str, str] | None
    """The kind and the message of what stopped it."""
    elapsed_s: float
    concurrency: Concurrency


def play_batch(packed: bytes, batch: Batch) -> Delivery:
    with _unpacking:
        payload = _payload(packed)
    started = time.perf_counter()
    session = ModelSession(**payload.session, **batch.caps)
    for model in payload.models:
        session.check(model)
    places = {id(job): place for place, job in enumerate(batch.jobs)}
    results: dict[int, EncodedResult] = {}

    def keep(job: Job, result: dict[str, Any]) -> None:
        results[places[id(job)]] = encode_result(job, result, payload.setups[job.arm])

    with session.active():
        concurrency = _thread.loop.run_until_complete(
            play_locally(payload.plan, payload.arms, iter(batch.jobs), batch.concurrency, keep)
        )
    stopped: ProviderError | None = session.stopped
    cause = (stopped.kind, stopped.message) if stopped else None
    return Delivery(results, session.spend(), cause, time.perf_counter() - started, concurrency)


@lru_cache(maxsize=4)
def _payload(packed: bytes) -> Payload:
    return unpack(packed)


def start_local(parent: int, gc_threshold: tuple[int, ...]) -> None:
    """A local worker leaves Ctrl-C and standard output to the run's process, and ends when that does."""
    gc.set_threshold(*gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_PARENT_CHECK_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
