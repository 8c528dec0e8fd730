"""Benchmark packs by id."""

from poc.scenarios.packs import all_packs, get_pack, has_pack, load_pack_scenarios, reset_cache

__all__ = ["all_packs", "get_pack", "has_pack", "load_pack_scenarios", "reset_cache"]
