"""Plays a run in other processes, local or on a Dask cluster. Only the first process touches the folder."""

from poc.runner.workers.dispatch import play_in_workers as play_in_workers
