"""A world's tools in play: one turn's calls, the loop that runs them, and mappings of an agent's own."""
