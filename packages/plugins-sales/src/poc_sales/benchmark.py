"""`Benchmark`, which this package exports too."""

from poc import Benchmark as Benchmark
