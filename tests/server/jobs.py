"""Starts comparisons, and waits for them to end."""

from tests.live_server import eventually, ok


def start_comparison(api, **order):
    """The path of a new comparison."""
    return "/api/comparisons/" + ok(api.post("/api/comparisons", json=order))["id"]


def ended(api, path):
    eventually(lambda: ok(api.get(path))["status"] != "running")
    return ok(api.get(path))
