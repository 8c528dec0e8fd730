"""Agents: engines, built-in policies, and the players that put them in a seat."""

from poc.agents.llm import chat_messages
from poc.agents.players import Decision

__all__ = ["Decision", "chat_messages"]
