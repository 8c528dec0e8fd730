"""Run by the Python that has `openenv`: plays each environment to its end, twice, and validates it."""

import json
import sys

from openenv.cli.__main__ import app
from openenv.core import GenericEnvClient
from typer.testing import CliRunner

ACTIONS = {
    "sales": lambda seen: {"text": "What matters most to you?"},
    "boardsim": lambda seen: {"decision": seen["options"][0]},
    "trenches": lambda seen: {"action": {"actor": "us", "type": "hold", "summary": "Wait."}},
    "kuhn": lambda seen: {"action": "bet"},
}


def play(url, act, seed):
    with GenericEnvClient(base_url=url).sync() as env:
        result, rewards = env.reset(seed=seed, **({"max_turns": 6} if "trenches" in url else {})), []
        while not result.done:
            result = env.step(act(result.observation))
            rewards.append(result.reward)
        return {"rewards": rewards, "steps": env.state()["step_count"]}


found = {}
for name, act in ACTIONS.items():
    url = f"{sys.argv[1]}/{name}/openenv"
    validation = CliRunner().invoke(app, ["validate", "--url", url])
    found[name] = {"games": [play(url, act, 7), play(url, act, 7)], "valid": validation.exit_code == 0}
print(json.dumps(found))
