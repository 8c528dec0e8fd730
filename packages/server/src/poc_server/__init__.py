"""Serves Strategist's simulators over HTTP, WebSocket and OpenEnv."""
