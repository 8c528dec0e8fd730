import pickle
from pathlib import Path

import pytest

import poc
from poc.reading import ReaderFailed
from poc_trenches import what_if
from poc_trenches.content.theatre import bundled_theatre
from poc_trenches.moves import Move, Signal
from tests.live_server import ok
from tests.trenches.playing import HOLD, SEATS, advance, news, played, session

RIVER = Path(__file__).resolve().parents[2] / "examples/theatre/river.toml"
TOPICS = list(bundled_theatre().topic)
WAYS = {"raises": 1, "calms": -1}
READING = {"story": "one", "topic": "market", "direction": 1, "severity": 0.5}


def with_and_without(game, *signals):
    return [advance(game.fork(), 1, said).state for said in (signals, ())]


def tension_change(game, headline):
    told, quiet = with_and_without(game, {"headline": headline})
    return told.levels["tension"] - quiet.levels["tension"]


def reading_of(signal, **options):
    return (
        played(1, 0, **options)
        .step(dict.fromkeys(SEATS, HOLD), inputs={"signals": [signal]})
        .turns()[0]
        .inputs["readings"][0]
    )


@pytest.mark.parametrize("theatre", [None, RIVER])
def test_news_on_any_topic_moves_tension_its_way_at_once(scripted, theatre):
    game = played(2, 3, reader="scripted", theatre=theatre)
    for topic in game.simulator.theatre.topic:
        for way, sign in WAYS.items():
            assert sign * tension_change(game, f"{way} {topic}") > 0, (way, topic)


@pytest.mark.parametrize("way", WAYS)
def test_news_moves_a_session_its_way_even_though_everyone_reacts(api, scripted, way):
    def tension(route, body):
        path = session(api, reader="scripted")
        return ok(api.post(f"{path}/{route}", json=body))["session"]["world"]["tension_level"]

    quiet = tension("step", {})
    for topic in TOPICS:
        signals = [{"source": topic, "headline": f"{way} {topic}"}]
        stepped = tension("step", {"external_signals": signals})
        assert stepped == tension("news", {"signals": signals})
        assert WAYS[way] * (stepped - quiet) > 0, topic


def test_unrelated_news_leaves_the_whole_state_alone_whatever_its_words(scripted):
    game = played(2, 3, reader="scripted")
    told, quiet = with_and_without(game, news("Iran missile strike hits tanker"))
    assert told == quiet
    both, _ = with_and_without(game, news("Iran missile strike hits tanker"), news("calms cyber"))
    assert both == with_and_without(game, news("calms cyber"))[0]


def test_a_session_lists_unrelated_news_but_is_not_moved_by_it(api, scripted):
    quiet, told = (session(api, reader="scripted") for _ in range(2))
    before = ok(api.post(f"{quiet}/step", json={}))["session"]["world"]
    after = ok(api.post(f"{told}/news", json={"signals": [news("Missile strike hits tanker")]}))
    for shown in ("tension_level", "market_stress", "oil_pressure"):
        assert after["session"]["world"][shown] == before[shown]
    assert after["reaction"]["latent_event_ids"] == []
    assert ok(api.get(f"{told}/reactions")) == [after["reaction"]]
    assert ok(api.post(f"{told}/fork"))["reaction_log"] == [after["reaction"]]
    assert ok(api.get(told, params={"turn": 0}))["reaction_log"] == []


def test_only_the_needed_questions_are_asked_and_a_replay_asks_none(scripted):
    game = advance(played(1, 2, reader="scripted"), 2, [news("raises"), news("calms"), news("cricket")])
    assert [asked for asked in scripted.asked if asked[0] != "direction"] == [
        ("topic", "raises"),
        ("topic", "calms"),
        ("violence", "raises"),
    ]
    assert [bool(turn.inputs) for turn in game.record().turns] == [False, False, True, False]
    scripted.broken = True
    assert poc.replay(game.record()).state == game.state


def test_a_failing_reader_plays_no_turn(scripted):
    game, scripted.broken = played(1, 0, reader="scripted"), True
    with pytest.raises(ReaderFailed, match="out of order"):
        advance(game, 1, [news("Missile strike hits tanker")])
    assert game.turn == 0


@pytest.mark.parametrize(
    ("headline", "author", "targets"),
    [
        ("Iran pummels Israel : raises violent", "iran", ["israel"]),
        ("Israel pummelled by Iran : raises violent", "iran", ["israel"]),
        ("Iran pummels a freighter : raises violent", "iran", []),
        ("Israeli towns pummelled : raises violent", None, ["israel"]),
        ("Iran and Israel trade blows : raises violent", None, ["iran", "israel"]),
        ("U.S. strikes Iran's depots : raises", "us", ["iran"]),
        ("They told us so : raises", None, []),
        ("Iran hosts Saudi minister : calms", None, ["iran", "gulf"]),
    ],
)
def test_who_did_it_to_whom_needs_no_known_cue(scripted, headline, author, targets):
    reading = reading_of(news(headline), reader="scripted")
    assert (reading.get("author"), reading.get("targets", []), reading["severity"]) == (author, targets, 0.8)


@pytest.mark.parametrize("reader", ["words", "scripted"])
def test_a_topic_tag_sets_the_topic_and_makes_a_grave_item_count(scripted, reader):
    tagged = news("Situation update", tags=["Cyber"], region="gulf")
    reading = reading_of(tagged, reader=reader)
    assert (reading["topic"], reading["direction"], reading["targets"]) == ("cyber", 1, ["gulf"])
    assert reading_of(tagged | {"severity": 0.5}, reader=reader) is None


def test_supplied_readings_replace_the_reader(scripted):
    game, scripted.broken = played(1, 0, reader="scripted"), True
    game.step(dict.fromkeys(SEATS, HOLD), inputs={"signals": [news("Anything")], "readings": [READING]})
    assert [event.topic for event in game.state.events if event.origin == "news"] == ["market"]


@pytest.mark.parametrize(
    "readings",
    [
        [],
        [READING | {"topic": "weather"}],
        [READING | {"author": ""}],
        [READING | {"direction": 0}],
        "raises",
    ],
)
def test_bad_readings_are_refused(readings):
    with pytest.raises(poc.BadInput):
        played(1, 0).step(dict.fromkeys(SEATS, HOLD), inputs={"signals": [news("Any")], "readings": readings})


def test_a_direct_step_reads_with_words_and_refuses_under_another_reader(scripted):
    def step(game):
        moves = dict.fromkeys(SEATS, Move(type="hold"))
        return game.simulator.step(game.state, moves, {"signals": [news("Ceasefire signed")]})

    assert step(played(1, 0)).state.reactions
    with pytest.raises(poc.BadInput, match="has not read"):
        step(played(1, 0, reader="scripted"))


def test_a_simulator_that_has_read_news_can_be_sent_to_a_worker():
    simulator, signal = played(1, 0, theatre=RIVER).simulator, Signal(headline="River talks collapse")
    reading = simulator.read_news(signal)
    assert pickle.loads(pickle.dumps(simulator.questions))[0].grammar(signal.headline, {}) == {"raises": 1}
    assert reading.direction == 1


def test_a_what_if_reads_each_headline_once(scripted):
    study = what_if(played(3, 1, reader="scripted"), signals=[news("calms border")], runs=6, turns=2)
    assert study.effects["tension"].high < 0
    assert scripted.asked == [("direction", "calms border"), ("topic", "calms border")]


def test_openenv_uses_the_chosen_reader_and_the_other_seats_hear_the_news(api, scripted, tmp_path):
    signal = news("raises shipping")
    ok(api.post("/openenv/reset", json={"seed": 3, "reader": "scripted", "training_agent": "us"}))
    seen = ok(api.post("/openenv/step", json={"action": {"external_signals": [signal]}}))["observation"]
    path = session(api, reader="scripted")
    ok(api.post(f"{path}/news", json={"signals": [signal], "agent_ids": SEATS[1:]}))

    def readings_and_moves(id):
        (tmp_path / "game.jsonl").write_bytes(api.get(f"/api/episodes/{id}/export").content)
        [turn] = poc.replay(tmp_path / "game.jsonl").record().turns
        return turn.inputs["readings"], {seat: move["type"] for seat, move in turn.moves.items()}

    assert readings_and_moves(seen["session_id"]) == readings_and_moves(ok(api.get(path))["episode_id"])


def test_an_unknown_reader_starts_no_session(api):
    assert api.post("/sessions", json={"reader": "wrods"}).status_code == 400


@pytest.mark.parametrize(
    ("theatre", "headline", "sign"),
    [
        (None, "Warplanes pound the capital and dozens are killed", 1),
        (None, "The two governments sign a peace accord and pull their troops back", -1),
        (None, "Striker scores twice as the champions win the cup final", 0),
        (RIVER, "Drought worsens as the river runs dry", 1),
        (RIVER, "The river is flowing again after the sluices reopen", -1),
        (RIVER, "Striker scores twice as the champions win the cup final", 0),
    ],
)
def test_the_local_reader_moves_tension_by_meaning(local_reader, theatre, headline, sign):
    change = tension_change(played(1, 0, reader="local", theatre=theatre), headline)
    assert (change > 0) - (change < 0) == sign
