import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def store():
    """Writes `out/ARM/sN.json` for each conversation: the agent's one reply, or a list of messages."""

    def write(arm, *conversations):
        Path("out", arm).mkdir(parents=True, exist_ok=True)
        for number, given in enumerate(conversations):
            reply = [{"role": "assistant", "content": given}] if isinstance(given, str) else given
            opening = [
                {"role": "system", "content": f"You are {arm}."},
                {"role": "user", "content": "Help me."},
            ]
            result = {"format_version": 1, "scenario_id": f"s{number}", "outcome": "won"}
            Path("out", arm, f"s{number}.json").write_text(json.dumps(result | {"messages": opening + reply}))

    return write


@pytest.fixture
def judge(poc_cli):
    """Runs `poc judge out --json` on a checks file with the given text."""

    def run(text, *flags):
        Path("checks.toml").write_text(text, encoding="utf-8-sig")
        return poc_cli("judge", "out", "--checks", "checks.toml", "--json", *flags)

    return run
