"""Whatever one arm's engine does, it is recorded as that arm's, and nothing else is harmed."""

import asyncio
import json
import threading
import time
from pathlib import Path

import pytest

import poc
from tests.model_server import Fault


async def raises(meta, history, rules):
    raise KeyError("oops")


async def exits(meta, history, rules):
    raise SystemExit(1)


async def cancels_itself(meta, history, rules):
    raise asyncio.CancelledError


async def returns_nothing(meta, history, rules):
    return None


async def waits(meta, history, rules):
    await asyncio.sleep(60)


async def ignores_cancellation(meta, history, rules):
    while True:
        try:
            await asyncio.sleep(60)
        except asyncio.CancelledError:
            continue


async def spins(meta, history, rules):
    while True:
        pass


async def blocks(meta, history, rules):
    time.sleep(60)  # noqa: ASYNC251 - the fault under test


class BlocksAThread:
    def produce(self, meta, history, rules):
        threading.Event().wait(60)


async def polite(meta, history, rules):
    await asyncio.sleep(0.01)
    return "bet", {}


@pytest.mark.parametrize(
    ("engine", "kind"),
    [
        *[(engine, "crash") for engine in (raises, exits, cancels_itself, returns_nothing)],
        *[(engine, "timeout") for engine in (waits, spins, blocks, BlocksAThread, ignores_cancellation)],
    ],
)
async def test_a_failure_is_an_error_of_that_arm_and_never_a_loss(stored, engine, kind):
    report = await poc.compare("kuhn", {"good": polite, "bad": engine}, limit=2, timeout=0.3, out="out")
    scores = report.to_dict()["scores"]
    assert [(scores[arm]["n"], scores[arm]["errors"]) for arm in ("good", "bad")] == [(2, 0), (0, 2)]
    assert {r["error"]["kind"] for name, r in stored().items() if name.startswith("bad")} == {kind}


async def test_an_engine_that_mutates_its_inputs_changes_no_result(stored):
    async def vandal(meta, history, rules):
        for value in (*meta.values(), *history, meta, history):
            if isinstance(value, dict | list):
                value.clear()
        return "What matters most to you?", {}

    async def careful(meta, history, rules):
        return "What matters most to you?", {}

    await poc.compare("insurance-renewal", [vandal, careful, "baseline"], limit=3, out="out")
    await poc.compare("insurance-renewal", ["baseline"], limit=3, out="alone")
    records = {name: result["record"] for name, result in stored().items()}
    for name, result in stored("alone").items():
        assert records[name] == result["record"]
        assert records[name.replace("baseline", "vandal")] == records[name.replace("baseline", "careful")]


async def test_metadata_of_any_kind_is_stored_as_strict_json(stored):
    async def odd(meta, history, rules):
        loop = []
        loop.append(loop)
        return "bet", {
            "nan": float("nan"),
            "loop": loop,
            (1, 2): {3},
            "lock": threading.Lock(),
            "half": "\ud800",
        }

    await poc.compare("kuhn", [odd], limit=1, out="out")
    meta = stored()["odd/kuhn-w0.json"]["record"]["turns"][0]["notes"]["first"]["meta"]
    assert (meta["nan"], meta["(1, 2)"], meta["half"]) == (None, [3], "?")


async def test_illegal_moves_forfeit_only_for_the_tested_arm(stored):
    async def mumbles(meta, history, rules):
        return "", {}

    await poc.compare("kuhn", [mumbles], limit=1, out="out")
    await poc.compare("kuhn", ["heuristic"], others=mumbles, limit=1, out="out")
    own, others = stored()["mumbles/kuhn-w0.json"], stored()["heuristic/kuhn-w0.json"]
    assert (own["outcome"], own["return"], own["forfeit"]) == ("lost", -2, True)
    assert (others["outcome"], others["error"]["seat"]) == ("error", "second")


async def test_broken_rules_give_errors_with_the_cause(stored, monkeypatch):
    monkeypatch.setattr(type(poc.make("kuhn").simulator), "return_bounds", (-0.5, 0.5))
    assert (await poc.compare("kuhn", ["random"], limit=1, out="out")).errors == 1
    assert "return_bounds" in stored()["random/kuhn-w0.json"]["error"]["message"]


@pytest.mark.parametrize("concurrency", [1, 5])
async def test_concurrency_is_bounded(concurrency):
    playing = [0]

    async def counted(meta, history, rules):
        playing.append(playing[-1] + 1)
        await asyncio.sleep(0.005)
        playing.append(playing[-1] - 1)
        return "bet", {}

    await poc.compare("kuhn", [counted], limit=12, concurrency=concurrency)
    assert max(playing) == concurrency


@pytest.mark.parametrize(("fast_call_s", "widens"), [(60, True), (0, False)])
async def test_a_local_model_gets_more_episodes_only_if_it_is_fast(
    model_server, monkeypatch, fast_call_s, widens
):
    monkeypatch.setattr("poc.runner.local._FAST_CALL_S", fast_call_s)
    model_server.latency = 0.05
    model_server.respond_with(lambda request: "bet")
    await poc.compare("kuhn", ["llm"], model=model_server.model, limit=40)
    assert (model_server.most_in_flight > 4) == widens


def test_a_bad_key_stops_the_run_at_once(model_server, poc_cli):
    model_server.respond_with(lambda request: Fault(401, "Incorrect API key"))
    ran = poc_cli("run", "kuhn", "llm", "--model", model_server.model, "--concurrency", 2)
    assert ran.code == 3
    assert "Incorrect API key" in ran.err
    assert len(model_server.requests) <= 2


def test_a_cap_stops_the_run_and_blames_no_episode(model_server, poc_cli, stored):
    model_server.respond_with(lambda request: "bet")
    command = ["run", "kuhn", "llm", "--model", model_server.model, "--limit", 20, "--out", "out"]
    ran = poc_cli(*command, "--max-tokens", 75)
    assert (ran.code, len(model_server.requests)) == (3, 5)
    assert "token cap" in ran.err
    assert {result["outcome"] for result in stored().values()} <= {"won", "lost"}
    assert poc_cli(*command).code == 0


def test_the_command_ends_though_an_engine_left_a_thread_hanging(spawn):
    Path("hang.py").write_text(
        "import asyncio, time\nasync def hang(*_):\n    print('noise')\n"
        "    await asyncio.to_thread(time.sleep, 600)"
    )
    process = spawn("poc", "run", "kuhn", "hang.py:hang", "--limit", 1, "--timeout", 0.2, "--json")
    assert json.loads(process.communicate(timeout=60)[0])["scores"]["hang.py:hang"]["errors"] == 1
    assert process.returncode == 3
