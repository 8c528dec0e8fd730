"""Statistics of a run. Nothing is imported here, so that `poc.stats.paired` loads without numpy."""
