import poc
from tests.live_server import ok

SEATS = ("us", "israel", "iran", "hezbollah", "gulf", "oversight")
HOLD = {"type": "hold"}


def advance(game, turns=1, signals=(), **moves):
    """The heuristic plays every seat that is given no move. Signals and moves are for the first turn."""
    for _ in range(turns):
        chosen = {seat: moves.pop(seat, None) or game.suggest(seat, "heuristic") for seat in game.to_move}
        game.step(chosen, inputs={"signals": list(signals)} if signals else None)
        signals = ()
    return game


def played(seed, turns, **options):
    return advance(poc.make("trenches", seed=seed, **options), turns)


def news(headline, **more):
    return {"source": "test", "headline": headline, "severity": 0.8, **more}


def session(api, **body):
    """The path of a new session."""
    return "/sessions/" + ok(api.post("/sessions?brief=true", json={"seed": 3, **body}))["session_id"]
