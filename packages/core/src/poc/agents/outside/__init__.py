"""Engines that stand for an agent built elsewhere: a chat endpoint, any JSON API or a plain function."""
