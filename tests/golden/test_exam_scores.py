"""Reports quote the exam scores that each world ships, so those must be current."""

import pytest

import poc
from poc.game.simulator import SIMULATORS
from poc.reading.scores import known_scores
from tests.golden.playthroughs import BUNDLED

REFRESH = "Run: poc exam READER SIMULATOR --ship"


@pytest.mark.parametrize("name", BUNDLED)
def test_the_shipped_scores_of_words_are_what_the_exam_gives(name, poc_cli):
    world = poc.make(name).simulator
    shipped = known_scores(world.chosen_reader, world.questions)
    rows = poc_cli("exam", "words", name, "--json").json["questions"]
    assert shipped == {row["question"]: (row["right"], row["n"]) for row in rows}, REFRESH


@pytest.mark.parametrize("name", BUNDLED)
def test_every_head_has_a_score_and_together_they_are_under_2_mb(name):
    world = SIMULATORS.get(name)(reader="local")
    scored = known_scores(world.chosen_reader, world.questions)
    assert list(scored) == [question.id for question in world.questions], REFRESH
    assert sum(question.head.stat().st_size for question in world.questions) < 2_000_000
