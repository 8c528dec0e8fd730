"""The two Inspect logs here were written by Inspect 0.3.298 with its mock model. The .json one is trimmed."""

import gzip
import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CHAT = [{"role": "user", "content": "Où est ma commande?"}, {"role": "assistant", "content": "Here."}]
CALL = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"order": 7}'}}


def row(id="a", score=1, **more):
    return {"id": id, "score": score, "messages": CHAT, **more}


def lines(*rows):
    return "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in rows)


@pytest.fixture
def ingest(poc_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, *flags, label="v1"):
        if not isinstance(content, Path):
            Path("in.jsonl").write_bytes(content.encode() if isinstance(content, str) else content)
            content = "in.jsonl"
        return poc_cli("ingest", content, "--out", "out", "--label", label, *flags)

    return run


def stored(name, label="v1"):
    return json.loads(Path("out", label, f"{name}.json").read_bytes())


def test_tau_bench_gives_its_published_figures(ingest, poc_cli, shared_data):
    ingest(shared_data / "tau-bench/tau1-gpt-4o-airline.json.gz")
    ingest(shared_data / "tau-bench/tau2-sonnet-4-5-airline.json.gz", label="v2")
    report = poc_cli("report", "out", "--json").json
    pass_k = report["details"]["v1"]["pass_k"]
    assert (pass_k["1"], pass_k["4"], report["scores"]["v2"]["mean"]) == pytest.approx((0.42, 0.2, 0.72))
    assert report["comparisons"][0]["scenarios"] == 50
    assert any("tau2-bench" in note for note in report["notes"])
    for label in ("v1", "v2"):
        messages = stored("13", label)["messages"]
        calls = [call for message in messages for call in message.get("tool_calls", ())]
        assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in calls)
        assert [c["id"] for c in calls] == [m["tool_call_id"] for m in messages if m["role"] == "tool"] != []


def test_two_files_pair_by_id_and_gate(ingest, poc_cli):
    ingest(lines(*(row(n, True) for n in range(8))), label="old")
    ingest(lines(*(row(str(n), "fail") for n in reversed(range(8)))), label="new")
    ran = poc_cli("report", "out", "--json", "--fail-if-worse")
    assert (ran.code, ran.json["comparisons"][0]["diff"], ran.json["metric"]) == (1, -1, "wins")
    assert "Only 0 of its 1 ids pair" in ingest(lines(row("other")), label="third").out


def test_inspect_logs_keep_epochs_tools_scores_and_errors(ingest):
    assert "--score NAME" in ingest(HERE / "synthetic.eval").out
    ingest(HERE / "synthetic.json", label="v2")
    won = stored("1@2")
    assert (won["outcome"], stored("2")["outcome"], won["scenario"]) == ("won", "lost", {"topic": "refund"})
    assert won["measures"] == {"style.polite": 1, "style.brief": 0.5}
    assert won["messages"][2]["tool_calls"][0]["function"] == {"name": "refund", "arguments": '{"order": 7}'}
    assert [m["content"] for m in stored("1", "v2")["messages"]] == [m["content"] for m in won["messages"]]
    assert "the sandbox went away" in stored("broken", "v2")["error"]["message"]
    ingest(HERE / "synthetic.eval", "--score", "style.brief", label="v3")
    assert stored("1", "v3")["return"] == 0.5
    assert "Did you mean 'includes'" in ingest(HERE / "synthetic.eval", "--score", "include").err


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: "\n" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace('"id"', '"Task ID"').replace('"score"', '"Reward"'),
        lambda text: json.dumps([json.loads(line) for line in text.splitlines()], indent=1),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(ingest, save):
    assert ingest(save(lines(row("a"), row("b", 0)))).code == 0
    assert (stored("a")["messages"], stored("a")["outcome"], stored("b")["outcome"]) == (CHAT, "won", "lost")


@pytest.mark.parametrize(
    "messages",
    [
        [
            {"role": "assistant", "content": None, "tool_calls": [CALL]},
            {"role": "tool", "tool_call_id": "c1", "content": [{"type": "text", "text": "sent"}]},
        ],
        [
            {
                "role": "assistant",
                "toolCalls": [{"toolCallId": "c1", "toolName": "find", "args": {"order": 7}}],
            },
            {"role": "tool", "toolCallId": "c1", "content": "sent"},
        ],
        [
            {"type": "reasoning"},
            {"type": "function_call", "call_id": "c1", "name": "find", "arguments": '{"order": 7}'},
            {"type": "function_call_output", "call_id": "c1", "output": "sent"},
        ],
        [
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "c1", "name": "find", "input": {"order": 7}}],
            },
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "sent"}]},
        ],
    ],
)
def test_tool_calls_are_stored_in_one_form(ingest, messages):
    ingest(lines(row(messages=messages)))
    assert stored("a")["messages"] == [
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": "sent"},
    ]


TAU = {"task_id": 0, "reward": 1, "traj": CHAT}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines(row()) + lines(row("b"))[:-2] + "\n" + lines(row("c")), "line 2: not JSON (the line is cut"),
        (lines(row()) + "{'id': 1}\n", "line 2, column 2: not JSON"),
        (lines(row(), {"id": "b", "reward": 1, "messages": CHAT}), "line 2: there is no score"),
        (lines(row(), row("b", "0,5")), 'line 2: score is "0,5"'),
        (lines(row(None)), "line 1: id must be text or a number"),
        (lines(row(), [1]), "line 2: expected a JSON object"),
        (lines(row(messages=[*CHAT, {"role": "robot", "content": ""}])), 'message 3 has the role "robot"'),
        (lines(row(messages=[{"role": "user", "text": "Hi"}])), "message 1 has no content"),
        (lines(row(messages=[{**CHAT[1], "tool_call": [CALL]}])), "Did you mean 'tool_calls'?"),
        (lines(row(messages=[])), "line 1: there are no messages"),
        (lines(row(trial=1), row(trial=1)), "line 2: trial 1 of 'a' is already at in.jsonl, line 1"),
        (f"[\n{json.dumps(TAU)},\n{json.dumps({**TAU, 'traj': 3})}]", "line 3, entry 2: the messages must"),
        (
            '{"info": {"a": [1]},\n"simulations": [\n{"task_id": 1}]}',
            "line 3, entry 1: there is no reward_info",
        ),
        (lines(row()).encode() + lines(row()).encode("latin-1")[:-1] * 2, "line 2: not UTF-8"),
        (gzip.compress(lines(row()).encode())[:-9], "damaged gzip"),
        ((HERE / "synthetic.eval").read_bytes()[:5000], "cut short or damaged"),
        ("\n", "holds no transcripts"),
    ],
    ids=lambda value: value[-25:] if isinstance(value, str) else "bytes",
)
def test_a_malformed_file_gets_the_line_and_the_cause(ingest, content, message):
    ran = ingest(content)
    assert ran.code == 2
    assert message in ran.err
    assert not Path("out").exists()


def test_failures_are_errors_and_not_losses(ingest, poc_cli):
    ingest(lines(row("a"), row("b", None), row("c", float("nan")), {"id": "d", "error": "timed out"}))
    ingest(json.dumps([TAU, {"task_id": 1, "reward": 0, "traj": [], "info": {"error": "429"}}]), label="v2")
    scores = poc_cli("report", "out", "--json").json["scores"]
    assert [(score["mean"], score["errors"]) for score in scores.values()] == [(1, 3), (1, 1)]


def test_graded_scores_are_returns_unless_a_threshold_is_given(ingest, poc_cli):
    graded = lines(*({"case": n, "result": {"stars": n}, "messages": CHAT} for n in (2, 4, 5)))
    for flags, metric, mean in (((), "return", 11 / 3), (("--win-at", 4, "--overwrite"), "wins", 2 / 3)):
        ingest(graded, "--id", "case", "--score", "result.stars", *flags)
        report = poc_cli("report", "out", "--json").json
        assert (report["metric"], report["scores"]["v1"]["mean"]) == (metric, pytest.approx(mean))


def test_an_arm_is_replaced_only_when_asked(ingest):
    first = lines(row("a"), row("a", 0), row("../b"))
    assert [ingest(first).code, ingest(first).code, ingest(lines(row("c"))).code] == [0, 0, 2]
    assert (stored("a@2")["outcome"], len(list(Path("out/v1").iterdir()))) == ("lost", 3)
    assert ingest(lines(row("c")), "--overwrite").code == 0
    assert [path.name for path in Path("out/v1").iterdir()] == ["c.json"]


def test_the_page_shows_the_transcript_and_replay_says_why_it_cannot(ingest, poc_cli):
    messages = [{"role": "assistant", "content": "<b>Looking</b>", "tool_calls": [CALL]}]
    ingest(lines(row(messages=messages, metadata={"openai_api_key": "sk-1", "topic": "late"})))
    assert stored("a")["scenario"] == {"topic": "late"}
    poc_cli("report", "out", "--html", "r.html")
    assert all(words in Path("r.html").read_text() for words in ("&lt;b&gt;Looking", "calls find("))
    ran = poc_cli("replay", "out/v1/a.json")
    assert (ran.code, "ingested from another tool" in ran.err) == (2, True)


def test_an_empty_list_of_parts_is_no_speech_but_is_a_tools_answer(ingest):
    messages = [
        {"role": "assistant", "content": [], "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": []},
        {"role": "assistant", "content": []},
    ]
    ingest(lines(row(messages=messages)))
    assert [message["content"] for message in stored("a")["messages"]] == [None, "[]", ""]


def test_secrets_are_dropped_however_they_are_named_and_nested(ingest):
    secrets = dict.fromkeys(["accessToken", "clientSecret", "AWS_SECRET_ACCESS_KEY", "auth.password"], "sk-1")
    kept = {"answer_key": "b", "max_tokens": 9, "secretary": "Ann"}
    ingest(lines(row(metadata=secrets | kept | {"servers": [{"url": "x", "apiKey": "sk-1"}]})))
    assert stored("a")["scenario"] == kept | {"servers": [{"url": "x"}]}
    assert "sk-1" not in Path("out/v1/a.json").read_text("utf-8")


def test_an_inspect_scorer_that_gives_text_points_to_the_other_scorers(ingest):
    log = json.loads((HERE / "synthetic.json").read_bytes())
    log["samples"][0]["scores"] = {"answer": {"value": "Paris"}, "right": {"value": "C"}}
    assert "--score NAME picks another" in ingest(json.dumps(log)).err


def test_a_near_miss_of_an_optional_field_gets_a_note(ingest):
    rows = (
        row("a", 0, eror="late"),
        row("b", 0, errorMessage="late", mesures={}),
        row("c", Error="x", topic="y"),
    )
    notes = ingest(lines(*rows), "--json").json["notes"]
    assert [note.split("'")[1:4:2] for note in notes] == [
        ["eror", "error"],
        ["errorMessage", "error"],
        ["mesures", "measures"],
    ]
