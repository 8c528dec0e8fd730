"""What the tests of outside agents share."""

import json
from pathlib import Path

import poc
from tests.model_server import Fault

ASK = "What matters most to you here?"
KEY = "sk-test-0123456789abcdef"
SESSION = """
send = "new"
[request]
input = "{{messages}}"
session = "{{session_id}}"
[reply]
session_id = "sid"
"""


def answer(headers=None, **body):
    return Fault(200, body=body, headers=headers or {})


def configured(server, text, name="agent.toml"):
    Path(name).write_text(f'url = "{server.url}/ask"\n{text}', encoding="utf-8")
    return f"http[config={Path(name).resolve()}]"


def played(arm, turns=2):
    """A sales episode in which the arm has spoken this often, and has been answered."""
    episode = poc.make("sales", players={"agent": arm})
    episode.step(turns=2 * turns)
    return episode


def metas(episode):
    return [turn.notes["agent"]["meta"] for turn in episode.record().turns if "agent" in turn.moves]


def results(folder="out"):
    return [json.loads(path.read_text()) for path in sorted(Path(folder).glob("*/*.json"))]
