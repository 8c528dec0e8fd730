"""Worker pools: local processes, and a Dask cluster."""

from __future__ import annotations

import asyncio
import gc
import logging
import multiprocessing
import uuid
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from poc.errors import BadInput, PocError
from poc.runner.workers.worker import Batch, BatchResult, play_batch, start_local

if TYPE_CHECKING:
    from loky import ProcessPoolExecutor

MAX_LOCAL_WORKERS = 256
_CONNECT_TIMEOUT_S = 15

log = logging.getLogger(__name__)


class WorkerDied(Exception):
    """A worker process died, and its batch was lost."""


class LocalPool:
    """Local processes. Each has its own executor, since one dead process breaks a whole executor.

    It may be opened again for another run, which saves starting its processes again.
    """

    def __init__(self, count: int) -> None:
        if count > MAX_LOCAL_WORKERS:
            raise BadInput(f"The limit is {MAX_LOCAL_WORKERS} local workers. Use a scheduler for more.")
        self._count = count
        self._executors: dict[int, ProcessPoolExecutor] = {}
        self._lifeline = multiprocessing.Pipe(duplex=False)

    async def open(self, payload: bytes) -> None:
        """Take a run's payload. Each process starts with its first batch."""
        self._payload = payload

    async def slots(self) -> int:
        """How many batches can be played at once."""
        return self._count

    async def play(self, slot: int, batch: Batch) -> BatchResult:
        from loky import BrokenProcessPool, ProcessPoolExecutor

        if slot not in self._executors:
            inherited = (self._lifeline[0], gc.get_threshold())
            self._executors[slot] = ProcessPoolExecutor(1, initializer=start_local, initargs=inherited)
        try:
            future: Future[BatchResult] = self._executors[slot].submit(play_batch, self._payload, batch)
            return await asyncio.wrap_future(future)
        except BrokenProcessPool as error:
            self._executors.pop(slot).shutdown(wait=False)
            raise WorkerDied from error

    async def close(self) -> None:
        """Shut down, abandoning any batch in progress."""
        for executor in self._executors.values():
            executor.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()


class DaskPool:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise BadInput('A scheduler needs Dask. In the checkout, run: pip install ".[dask]"') from None
        self._dask: Any = distributed
        self._address = address
        self._client: Any = None
        self._had_workers = True

    async def open(self, payload: bytes) -> None:
        try:
            self._client = self._dask.Client(
                self._address, asynchronous=True, set_as_default=False, timeout=_CONNECT_TIMEOUT_S
            )
            await self._client
        except (OSError, ValueError) as error:
            raise BadInput(f"No Dask scheduler answers at {self._address}: {error}") from None
        try:
            await self._client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT_S)
        except TimeoutError:
            raise BadInput(f"The scheduler at {self._address} has no workers. Start one.") from None
        # Submitted and not scattered, so that the scheduler still has it when a worker is lost.
        self._sent = self._client.submit(bytes, payload, pure=False)

    async def slots(self) -> int:
        """How many batches can be played at once."""
        try:
            count = int(sum((await self._client.nthreads()).values()))
        except (OSError, AttributeError):
            raise self._lost() from None
        if self._had_workers and not count:
            log.warning("The scheduler at %s has no workers left. The run waits for one.", self._address)
        self._had_workers = bool(count)
        return count

    async def play(self, slot: int, batch: Batch) -> BatchResult:
        name = f"poc-{uuid.uuid4().hex}"
        try:
            task = self._client.submit(_play_once, name, self._sent, batch, pure=False)
            played: BatchResult | None = await task
            if batch.caps:
                await self._dask.Event(name, self._client).clear()
        except self._dask.KilledWorker as error:
            raise WorkerDied from error
        except BadInput as error:
            raise BadInput(f"On a worker, which has its own files and variables: {error}") from None
        except self._dask.client.FutureCancelledError:
            raise self._lost() from None
        if played is None:
            raise WorkerDied
        return played

    async def close(self) -> None:
        """Shut down, abandoning any batch in progress."""
        if self._client is not None:
            await self._client.close()

    def _lost(self) -> ClusterLost:
        return ClusterLost(f"The scheduler at {self._address} is gone. The same command resumes the run.")


class ClusterLost(PocError):
    """The Dask scheduler went away. Results stored so far are intact."""


def _play_once(name: str, payload: bytes, batch: Batch) -> BatchResult | None:
    """Play the batch. None if Dask is retrying a capped batch, which would spend its budget twice."""
    if batch.caps:
        import distributed

        started: Any = distributed.Event(name)  # type: ignore[no-untyped-call]
        if started.is_set():
            return None
        started.set()
    return play_batch(payload, batch)
