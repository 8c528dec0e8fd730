import csv

from tests.live_server import app_client, eventually, live_server, ok
from tests.server.jobs import ended, start_comparison

LONG = {"pack": "trenches", "arms": ["random", "heuristic"], "limit": 5000}


def test_a_job_gives_the_command_lines_report_and_keeps_its_folder(api, poc_cli, tmp_path):
    path = start_comparison(api, simulator="kuhn", arms=["random", "heuristic"], limit=200, seed=4)
    job = ended(api, path)
    assert (job["status"], job["played"], job["planned"]) == ("done", 400, 400), job
    flags = ("--limit", 200, "--seed", 4, "--out", tmp_path / "elsewhere", "--json")
    printed = poc_cli("run", "kuhn", "random", "heuristic", *flags).json
    report = ok(api.get(f"{path}/report"))
    assert [report[key] for key in ("scores", "comparisons")] == [printed["scores"], printed["comparisons"]]
    assert "<svg" in api.get(f"{path}/report.html").text
    assert len(api.get(f"{path}/report.csv").text.splitlines()) == 401
    (run,) = ok(api.get("/api/results"))["runs"]
    folder = tmp_path / "benchmark_results" / run["folder"]
    assert (run["comparison"], poc_cli("report", folder, "--json").json["scores"]) == (job, report["scores"])

    found = ok(api.get(f"{path}/disagreements"))
    rows = list(csv.DictReader(api.get(f"{path}/report.csv").text.lstrip("\ufeff").splitlines()))
    returns = {(row["arm"], row["scenario_id"]): float(row["return"]) for row in rows}
    ahead = sum(value > returns["random", scenario] for (_, scenario), value in returns.items())
    assert found["leads"] == {"heuristic": ahead, "random": found["disagreed"] - ahead}
    assert f"heuristic led in {ahead}" in api.get(f"{path}/report.html").text
    side = found["disagreements"][0]["arms"]["heuristic"]
    assert ok(api.get(f"/api/episodes/{side['episode_id']}"))["returns"]["first"] == side["value"]
    ok(api.delete(f"/api/episodes/{side['episode_id']}"))
    assert side["episode_id"] not in api.get(f"{path}/disagreements").text
    ok(api.delete(path))
    assert ok(api.get("/api/episodes"))["total"] == 0
    assert (folder.exists(), ok(api.get("/api/results"))["total"]) == (False, 0)


def test_a_tournament_is_a_job_with_the_command_lines_report(api, poc_cli, tmp_path):
    path = start_comparison(api, simulator="kuhn", arms=["random", "heuristic"], limit=10, tournament=True)
    job = ended(api, path)
    assert (job["status"], job["played"], job["planned"]) == ("done", 80, 80), job
    flags = ("--limit", 10, "--out", tmp_path / "benchmark_results" / "typed", "--json")
    printed = poc_cli("tournament", "kuhn", "random", "heuristic", *flags).json
    runs = ok(api.get("/api/results"))["runs"]
    assert [run["tournament"] for run in runs] == [True, True]
    for run in runs:
        assert ok(api.get(f"/api/results/{run['id']}/report")) == printed | {"directory": None}
        assert "Cross table" in api.get(f"/api/results/{run['id']}/page").text


def test_a_stored_disagreement_names_the_players_that_were_asked_for(tmp_path, examples):
    with app_client(tmp_path, arms={"try#1": "random"}) as api:
        path = start_comparison(api, simulator="kuhn", arms=["try#1", "heuristic", "heuristic"], limit=8)
        assert ended(api, path)["status"] == "done"
        stored = ok(api.get("/api/episodes"))["episodes"]
    players = {episode["label"]: episode["players"]["first"] for episode in stored}
    assert players == {"try#1": "try#1", "heuristic": "heuristic", "heuristic#2": "heuristic"}


def test_a_tournaments_opponents_meet_the_allowlist_and_the_limit(tmp_path, examples):
    sales = {"pack": "insurance-renewal", "arms": ["baseline", "planner"], "limit": 10, "tournament": True}
    poker = {"simulator": "kuhn", "arms": ["random", "heuristic"], "limit": 2, "tournament": True}
    refused = [
        (sales, 413),
        (sales | {"against": ["profile=mine.toml"]}, 403),
        (sales | {"against": ["x=voice=custom/not-offered"]}, 403),
        (sales | {"against": ["hard"], "tournament": False}, 422),
        (poker | {"against": ["mine.py:Agent"]}, 403),
        (poker | {"against": ["random"], "arms": ["random", "x=mine.py:Agent"]}, 403),
    ]
    with app_client(tmp_path, max_comparison_episodes=50) as api:
        codes = [api.post("/api/comparisons", json=order).status_code for order, _ in refused]
        assert codes == [code for _, code in refused]


def test_a_job_shows_progress_and_frees_its_slot_when_cancelled(tmp_path):
    with app_client(tmp_path, max_comparisons=1) as api:
        path = start_comparison(api, **LONG)
        assert api.post("/api/comparisons", json=LONG).status_code == 429
        eventually(lambda: ok(api.get(path))["played"])
        assert api.get(f"{path}/report").status_code == 409
        ok(api.post(f"{path}/cancel"))
        assert ended(api, path)["status"] == "cancelled"
        eventually(lambda: api.post("/api/comparisons", json=LONG).status_code == 202)


def test_a_job_that_is_deleted_while_it_runs_leaves_no_folder(api, tmp_path):
    path = start_comparison(api, **LONG)
    eventually(lambda: ok(api.get(path))["played"])
    ok(api.delete(path))
    assert list((tmp_path / "benchmark_results").iterdir()) == []


def test_a_bad_order_is_refused_before_it_starts(api):
    assert "Did you mean" in api.post("/api/comparisons", json=LONG | {"arms": ["heuristc"]}).text
    assert api.post("/api/comparisons", json=LONG | {"limit": 10**9}).status_code == 413
    assert (
        "Unknown trenches metric 'wins'" in api.post("/api/comparisons", json=LONG | {"metric": "wins"}).text
    )
    assert ok(api.get("/api/comparisons")) == {"comparisons": []}


def test_a_job_that_a_crash_cut_off_is_not_left_running(tmp_path):
    with live_server(tmp_path, env={"POC_LEASE_SECONDS": "1"}) as server:
        path = start_comparison(server.http, **LONG)
    with app_client(tmp_path, lease_seconds=1) as api:
        assert ended(api, path)["status"] == "failed"
