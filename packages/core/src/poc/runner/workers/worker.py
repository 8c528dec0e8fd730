"""The code that runs in a worker process: it plays a batch of jobs and returns the results."""

from __future__ import annotations

import asyncio
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from multiprocessing.connection import Connection
from typing import Any

import attrs

from poc.providers import ModelSession
from poc.runner.jobs import EncodedResult, Job, encode_result
from poc.runner.local import Concurrency, play_locally
from poc.runner.workers.payload import unpack

_unpacking = threading.Lock()


class _ThreadLoop(threading.local):
    """One event loop per thread, reused for all its batches so that connections to models stay open."""

    @cached_property
    def loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.new_event_loop()


_thread = _ThreadLoop()


@attrs.frozen
class Batch:
    jobs: Sequence[Job]
    concurrency: Concurrency
    caps: Mapping[str, Any]
    """The batch's share of the run's budget, as `ModelSession` arguments."""


@attrs.frozen
class BatchResult:
    results: Mapping[int, EncodedResult]
    """Keyed by the job's index in the batch. Some are missing if the batch was stopped."""
    spend: Mapping[str, Any]
    stopped: tuple[str, str] | None
    """The kind and message of the `ProviderError` that stopped the batch."""
    elapsed_s: float
    concurrency: Concurrency


def play_batch(packed: bytes, batch: Batch) -> BatchResult:
    with _unpacking:
        payload = _cached_unpack(packed)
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
    cause = (session.stopped.kind, session.stopped.message) if session.stopped else None
    return BatchResult(results, session.spend(), cause, time.perf_counter() - started, concurrency)


_cached_unpack = lru_cache(maxsize=4)(unpack)


def start_local(parent: Connection, gc_threshold: tuple[int, ...]) -> None:
    """Set up a local worker: ignore Ctrl-C, print to standard error, and exit when the parent does.

    `parent` is a pipe that only the parent can write to, so the system closes it however the parent ends.
    """
    gc.set_threshold(*gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def watch() -> None:
        with suppress(EOFError, OSError):
            parent.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
