"""Run by the Python that has `openenv`: plays each environment to its end, twice, and validates it."""

import json
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

from openenv.cli.__main__ import app
from openenv.cli.commands.push import _validate_openenv_directory
from typer.testing import CliRunner

ROOT = Path(__file__).parents[2]
StrategistEnv = runpy.run_path(str(ROOT / "client.py"))["StrategistEnv"]
ACTIONS = {
    "sales": lambda seen: {"text": "What matters most to you?"},
    "boardsim": lambda seen: {"decision": seen["options"][0]},
    "trenches": lambda seen: {"action": {"actor": "us", "type": "hold", "summary": "Wait."}},
    "kuhn": lambda seen: {"action": "bet"},
}


def play(url, act, seed):
    with StrategistEnv(base_url=url).sync() as env:
        result, rewards = env.reset(seed=seed, **({"max_turns": 6} if "trenches" in url else {})), []
        while not result.done:
            result = env.step(act(result.observation))
            rewards.append(result.reward)
        return {"rewards": rewards, "steps": env.state()["step_count"]}


# A copy of the top-level files: the validator refuses the links in node_modules, and files that change.
with tempfile.TemporaryDirectory() as folder:
    for file in filter(Path.is_file, ROOT.iterdir()):
        shutil.copy(file, folder)
    validation = CliRunner().invoke(app, ["validate", folder])
    assert validation.exit_code == 0, validation.output
    assert _validate_openenv_directory(Path(folder))[0] == "strategist"

found = {}
for name, act in ACTIONS.items():
    url = f"{sys.argv[1]}/{name}/openenv"
    validation = CliRunner().invoke(app, ["validate", "--url", url])
    found[name] = {"games": [play(url, act, 7), play(url, act, 7)], "valid": validation.exit_code == 0}
print(json.dumps(found))
