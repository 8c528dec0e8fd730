"""Plays a run in worker processes, local or on a Dask cluster. Only the main process writes results."""

from poc.runner.workers.dispatch import play_in_workers as play_in_workers
