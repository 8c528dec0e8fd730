"""Plays a run in other processes, local or on a Dask cluster. Only the first process touches the folder."""

from poc.runner.spread.dispatch import play_elsewhere as play_elsewhere
