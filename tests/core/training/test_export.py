import json
from pathlib import Path

import pytest

import poc
from poc.game.simulator import SIMULATORS
from poc.training import chat_examples, preference_pairs
from tests.core.conformance.faulty import variant


@pytest.fixture
def results(examples, poc_cli):
    assert poc_cli("run", "kuhn", "random", "heuristic", "--limit", 20, "--out", "results").code == 0
    return Path("results")


@pytest.fixture
def guesses():
    """Plays a game in which each guess of 1 earns 1."""
    SIMULATORS.register(variant(roll=lambda self, state: 1))

    def played(moves, seed=0, reseed=None):
        episode = poc.make("guess", seed=seed).fork(seed=reseed)
        for move in moves:
            episode.step(move)
        return episode

    return played


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def summary(pairs):
    return [(p["meta"]["turn"], p["chosen"][0]["content"], p["rejected"][0]["content"]) for p in pairs]


async def test_a_chat_is_what_the_model_was_sent_and_what_it_said(model_server):
    model_server.respond_with(lambda request: f"Is {len(request.messages)} too many questions?")
    report = await poc.compare("insurance-renewal", ["llm"], model=model_server.model, limit=1, max_turns=3)
    chats = [row["messages"] for row in chat_examples(report)]
    assert [chat[:-1] for chat in chats] == [request.messages for request in model_server.requests]
    assert chats[0][-1] == {"role": "assistant", "content": f"Is {len(chats[0]) - 1} too many questions?"}


def test_pairs_come_from_where_episodes_of_one_world_part(guesses):
    assert summary(preference_pairs([guesses("222"), guesses("211")])) == [(2, "1", "2")]
    assert summary(preference_pairs([guesses("222"), guesses("211")], margin=2)) == []
    assert summary(preference_pairs([guesses("222"), guesses("333")])) == []


def test_episodes_with_other_luck_are_never_paired(guesses):
    assert not list(preference_pairs([guesses("111"), guesses("222", seed=1), guesses("333", reseed=9)]))


def test_a_move_is_judged_by_the_mean_of_its_episodes(guesses):
    pairs = list(preference_pairs([guesses("211"), guesses("222"), guesses("223"), guesses("312")]))
    assert summary(pairs) == [(1, "3", "2"), (2, "1", "2")]
    assert (pairs[0]["meta"]["chosen_return"], pairs[0]["meta"]["rejected_return"]) == (1, 2 / 3)
    assert '"guesses": [2]' in pairs[1]["prompt"][0]["content"]


def test_a_folder_is_exported_and_filtered(results, poc_cli):
    everything = lines(poc_cli("export", results).out)
    assert everything == list(chat_examples(results))
    ran = poc_cli("export", results, "--arm", "heuristic", "--wins-only", "--out", "new/chats.jsonl")
    kept = [row for row in everything if row["meta"]["arm"] == "heuristic" and row["meta"]["won"]]
    assert lines(Path("new/chats.jsonl").read_text()) == kept != []
    assert f"Wrote {len(kept)} chats" in ran.err
    assert {row["meta"]["return"] for row in lines(poc_cli("export", results, "--min-return", 2).out)} == {2}
    assert {row["meta"]["seat"] for row in lines(poc_cli("export", results, "--seat", "second").out)} == {
        "second"
    }
    pairs = lines(poc_cli("export", results, "--format", "pairs", "--no-meta").out)
    assert {tuple(pair) for pair in pairs} == {("prompt", "chosen", "rejected")}


def test_records_are_read_from_json_and_json_lines(guesses, tmp_path):
    records = [guesses(moves).record().model_dump(mode="json") for moves in ("123", "321")]
    (tmp_path / "list.json").write_text(json.dumps(records, indent=1))
    (tmp_path / "lines.jsonl").write_text("\r\n\r\n".join(map(json.dumps, records)), encoding="utf-8-sig")
    for file in tmp_path.iterdir():
        assert [row["messages"][-1]["content"] for row in chat_examples(file)] == list("123321")


def test_what_is_left_out_is_counted(results, poc_cli):
    files = sorted(results.glob("random/*.json"))
    for file, change in zip(files, [{"outcome": "error"}, {"forfeit": True}, {"record": None}], strict=False):
        file.write_text(json.dumps(json.loads(file.read_text()) | change))
    files[3].write_text("{")
    assert "1 errored, 1 forfeited, 1 without a record, 1 not a result" in poc_cli("export", results).err


def test_a_record_of_other_rules_stops_the_export_and_spares_the_file(results, poc_cli):
    file = sorted(results.glob("random/*.json"))[-1]
    result = json.loads(file.read_text())
    result["record"]["rules_version"] = "0"
    file.write_text(json.dumps(result))
    Path("chats.jsonl").write_text("Mine.")
    ran = poc_cli("export", results, "--out", "chats.jsonl", "--overwrite")
    assert ran.code == 2
    assert f"{file}: This was played under kuhn rules 0" in ran.err
    assert [path.read_text() for path in Path().glob("*chats*")] == ["Mine."]


def test_bad_input_exits_with_2(results, poc_cli):
    Path("taken.jsonl").write_text("{}")
    Path("empty").mkdir()
    cases = {
        ("missing",): "Cannot read missing",
        ("empty",): "holds no results",
        ("taken.jsonl",): "holds no episode record",
        (results, "--out", "taken.jsonl"): "exists already",
        (results, "--out", "taken.jsonl/inside"): "Cannot write",
        (results, "--arm", "heuristik"): "Did you mean 'heuristic'",
        (results, "--seat", "third"): "Unknown seat",
        (results, "--min-return", "9"): "40 below the bar",
        (results, "--format", "pairs", "--arm", "random"): "two episodes of one world",
        (results, "--format", "pairs", "--margin", "-1"): "from 0 up",
        (results, "--format", "pairs", "--wins-only"): "are for chats",
    }
    for arguments, words in cases.items():
        ran = poc_cli("export", *arguments)
        assert (ran.code, ran.out) == (2, ""), arguments
        assert words in ran.err
