"""Agents: engines, built-in policies, and the players that put them in a seat."""

from poc.agents.llm import model_move
from poc.agents.players import Decision
from poc.agents.tools.recorded import calls_in, describe_call

__all__ = ["Decision", "calls_in", "describe_call", "model_move"]
