"""Re-exports `poc.Benchmark`, so that `poc_sales.Benchmark` works too."""

from poc import Benchmark as Benchmark
