from pathlib import Path

import pytest

import poc
from poc_trenches import event_archive, trace_change, trace_event, what_if
from poc_trenches.moves import Signal
from tests.trenches.playing import HOLD, SEATS, advance, news, played

RIVER = Path(__file__).resolve().parents[2] / "examples/theatre/river.toml"


def test_the_seed_decides_the_world_and_the_order_of_moves_does_not():
    assert len({played(seed, 5).state.levels["tension"] for seed in range(8)}) == 8
    forward, backward = played(1, 2), played(1, 2)
    moves = dict.fromkeys(SEATS, HOLD) | {
        "us": {"type": "strike", "target": "iran"},
        "iran": {"type": "strike", "target": "us"},
    }
    forward.step(moves)
    backward.step(dict(reversed(moves.items())))
    assert forward.state == backward.state


@pytest.mark.parametrize(
    ("headline", "direction"),
    [
        ("Ceasefire signed", -1),
        ("Ceasefire talks collapse", 1),
        ("Attacks on shipping have stopped", -1),
        ("Attack halts shipping", 1),
        ("Truce ends shipping attacks", -1),
        ("Shipping stops after attack", 1),
        ("No ceasefire, says Iran", 1),
        ("Missile strike hits tanker", 1),
        ("Boiling weather delays the cricket", None),
        ("Local bakery wins a prize", None),
    ],
)
def test_a_headline_is_read_by_whole_words_and_moves_tension_its_way(headline, direction):
    game = played(1, 0)
    reading = game.simulator.read_news(Signal(**news(headline)))
    assert (reading and reading.direction) == direction
    quiet, told = (
        advance(game.fork(), 1, said, **dict.fromkeys(SEATS, HOLD)) for said in ([], [news(headline)])
    )
    if direction:
        assert direction * (told.state.levels["tension"] - quiet.state.levels["tension"]) > 0
    else:
        assert told.state == quiet.state


def test_events_spill_over_end_and_trace_back_to_a_root():
    game = played(2, 60, max_turns=60)
    record = game.record()
    archive = event_archive(record)
    assert len(game.state.events) < len(archive) / 4
    spilled = next(event for event in archive if event["origin"] == "spillover")
    cause = trace_event(record, spilled["id"])
    assert cause.causes[0].id in {event["id"] for event in archive}
    while cause.causes:
        cause = cause.causes[0]
    assert cause.id not in {event["id"] for event in archive}


def test_the_causes_of_a_change_add_up_to_it():
    game = played(4, 5)
    before = game.state.levels["tension"]
    change = trace_change(advance(game).record(), "tension", 6)
    assert sum(cause.amount for cause in change.causes) == pytest.approx(
        game.state.levels["tension"] - before, abs=0.02
    )


def test_all_out_war_draws_oversight_and_a_catastrophe_that_costs_everyone():
    game = poc.make("trenches", seed=1, max_turns=200)
    foes = {"us": "iran", "iran": "us", "israel": "hezbollah", "hezbollah": "israel", "gulf": "iran"}
    while not game.done:
        last = game.step(
            {seat: {"type": "strike", "target": foe} for seat, foe in foes.items()} | {"oversight": HOLD}
        )
    assert game.outcome("us").reason == "tension_threshold"
    assert max(last.rewards.values()) < 0
    overridden = [bool(entry.verdict.overrides) for entry in game.state.log]
    assert any(overridden) and not all(overridden)


def test_an_honest_forecast_of_a_replay_scores_above_a_confident_wrong_one():
    def score(topic):
        game = poc.make("trenches", replay_id="synthetic_crisis")
        move = HOLD | {"prediction": {"topic": topic, "confidence": 0.9}}
        return game.step(dict.fromkeys(SEATS, HOLD) | {"us": move}).rewards["us"]

    game = poc.make("trenches", replay_id="synthetic_crisis")
    coming = game.simulator.setup.replay.events[game.state.replay_index + 1].topic
    assert score(coming) > score("cyber" if coming != "cyber" else "border")


def test_a_what_if_is_paired_and_leaves_the_game_alone():
    game = played(3, 3)
    state = game.state
    assert what_if(game, signals=[news("Ceasefire signed")], runs=8, turns=3).effects["tension"].high < 0
    unchanged = what_if(game, signals=[news("Local bakery wins a prize")], runs=4, turns=3)
    assert unchanged.baseline == unchanged.injected
    assert len(set(unchanged.baseline.measures["tension"])) == 4
    assert game.state is state


def test_another_theatre_plays_its_own_script_and_travels_in_the_record():
    game = played(0, 2, theatre=RIVER)
    assert "Upland closes two sluices" in {event.summary for event in game.state.events}
    advance(game, 18)
    assert (game.done, game.simulator.seats) == (True, ("upland", "lowland"))
    assert poc.replay(game.record()).state == game.state


@pytest.mark.parametrize(
    "wrong", [('rivals = ["lowland"]', 'rivals = ["nowhere"]'), ('effect = "trade"', 'effect = "nowhere"')]
)
def test_a_bad_theatre_names_what_is_wrong(tmp_path, wrong):
    (tmp_path / "bad.toml").write_text(RIVER.read_text().replace(*wrong))
    with pytest.raises(poc.BadInput, match="nowhere"):
        poc.make("trenches", theatre=tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("text", "target", "summary"),
    [
        ("Hold. Tension is high.", None, "Tension is high."),
        ("sanction iran because it escalated", "iran", "because it escalated"),
        ("Sanction Iran - it escalated", "iran", "it escalated"),
        ("sanction iran: it escalated. Twice.", "iran", "it escalated. Twice."),
    ],
)
def test_a_reason_after_a_move_in_words_is_not_taken_for_its_target(text, target, summary):
    game = poc.make("trenches")
    move = game.simulator.parse(game.view("us"), text)
    assert (move.target, move.summary) == (target, summary)


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("Action: negotiate\nTarget: iran", "iran"),
        ("Action: negotiate, target: Iran. It is time.", "iran"),
        ("**Action:** negotiate\r\n**Reason:** calm\r\n**Target:** Gulf\r\n", "gulf"),
        ("{'type': 'negotiate', 'target': 'iran'}", "iran"),
        ('{"type": "negotiate", "target": "iran",}', "iran"),
        ("Negotiate: Iran.", "iran"),
        ("negotiate\ntarget: N/A", None),
        ("negotiate\nTarget:\nReason: calm", None),
        ("negotiate: we have no target: all are welcome", None),
        ("negotiate: Iran is too angry to talk alone", None),
        ("negotiate with iran\nTarget: a truce", "iran"),
        ('{"type": "negotiate", "target_id": null}', None),
    ],
)
def test_a_target_is_read_wherever_it_is_given_as_one(text, target):
    game = poc.make("trenches")
    move = game.simulator.parse(game.view("us"), text)
    assert (move.type, move.target) == ("negotiate", target)


@pytest.mark.parametrize(
    "field", ['"target_id": "iran"', '"targets": ["iran"]', '"with": {"target": "iran"}']
)
def test_a_target_under_another_json_key_is_refused_and_not_dropped(field):
    game = poc.make("trenches")
    with pytest.raises(poc.IllegalMove, match='Put "target" beside "type"'):
        game.simulator.parse(game.view("us"), f'{{"type": "negotiate", {field}}}')
