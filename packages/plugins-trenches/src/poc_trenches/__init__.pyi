from .studies.history import event_archive as event_archive
from .studies.history import trace_change as trace_change
from .studies.history import trace_event as trace_event
from .studies.history import turn_delta as turn_delta
from .studies.scorecards import run_benchmark as run_benchmark
from .studies.whatif import what_if as what_if
