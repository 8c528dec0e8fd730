import pytest

from poc.game.simulator import SIMULATORS
from tests.core.conformance.faulty import Sound, variant
from tests.golden import playthroughs

REFRESH = "python -m tests.golden.playthroughs"


@pytest.mark.parametrize("name", playthroughs.BUNDLED)
def test_the_same_rules_version_plays_the_same_game(name):
    stored = playthroughs.read(name)
    assert stored.rules_version == SIMULATORS.get(name).rules_version, f"The version changed. Run: {REFRESH}"
    found = playthroughs.departure(stored)
    assert not found, f"The rules changed at {found}. Raise {name}'s rules_version, then run: {REFRESH}"


def test_a_playthrough_is_rewritten_only_for_a_new_version(tmp_path, monkeypatch):
    monkeypatch.setattr(playthroughs, "FOLDER", tmp_path)
    SIMULATORS.register(Sound)
    assert [playthroughs.refresh("guess") for _ in range(2)] == ["guess: written", "guess: unchanged"]
    richer = {"rewards": lambda self, hit: {"player": {"hit": 0.5}}}
    SIMULATORS.register(variant(**richer), replace=True)
    with pytest.raises(SystemExit, match=r"turns\[0\].rewards.player.hit.*Raise its rules_version"):
        playthroughs.refresh("guess")
    SIMULATORS.register(variant(**richer, rules_version="2"), replace=True)
    assert playthroughs.refresh("guess") == "guess: written"
