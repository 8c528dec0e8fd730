"""The server reads the results folders that the command line writes."""

import asyncio
import html
import os
import re
import shutil
from pathlib import Path

import pytest

from poc.judges import Judgement, judge_results
from poc_server.results import folders
from tests.judged_run import MARKUP, judged_run
from tests.live_server import ok

RELEASED = Path(__file__).parents[1] / "stored/0.1.0/results"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "benchmark_results"


def only_run(api):
    (run,) = ok(api.get("/api/results"))["runs"]
    return f"/api/results/{run['id']}"


def test_a_run_from_the_command_line_is_listed_and_its_report_follows_the_folder(
    api, poc_cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert ok(api.get("/api/results")) == {"runs": [], "total": 0}
    for limit in (3, 5):
        printed = poc_cli("run", "kuhn", "random", "heuristic", "--limit", limit, "--json").json
        path = only_run(api)
        assert ok(api.get(f"{path}/report"))["scores"] == printed["scores"]
    assert ok(api.get(path))["arms"] == ["random", "heuristic"]
    for part in ("", "/report", "/report.html", "/report.csv"):
        assert str(tmp_path) not in api.get(path + part).text


def test_the_root_is_searched_again_only_after_it_changed(api, root, monkeypatch):
    def listed():
        return sorted(run["folder"] for run in ok(api.get("/api/results"))["runs"])

    scans, scanned = [], folders._scanned
    monkeypatch.setattr(folders, "_scanned", lambda root: scans.append(root) or scanned(root))
    shutil.copytree(RELEASED, root / "team/a")
    for change, expected in (
        (lambda: shutil.copytree(RELEASED, root / "team/b"), ["team/a", "team/b"]),
        (lambda: shutil.rmtree(root / "team/a"), ["team/b"]),
    ):
        for path in (root, root / "team"):
            os.utime(path, (1000 + len(scans),) * 2)
        before, count = listed(), len(scans)
        assert (listed(), len(scans)) == (before, count)
        change()
        assert listed() == expected


def test_runs_are_paged_newest_first_at_any_depth_and_one_bad_folder_hides_none(api, root):
    names = ["a", "team/week 1/b", "ü & c", "newer format", "no manifest"]
    for age, name in enumerate(names):
        shutil.copytree(RELEASED, root / name)
        if name == "newer format":
            (root / name / ".run").write_text('{"format_version": 99}')
        os.utime(root / name / ".run", (1000 - age,) * 2)
    (root / "no manifest/.run").unlink()
    os.utime(root / "no manifest", (1, 1))
    (root / "empty").mkdir()
    pages = [ok(api.get(f"/api/results?limit=2&offset={offset}")) for offset in (0, 2, 4)]
    runs = [run for page in pages for run in page["runs"]]
    assert ([run["folder"] for run in runs], pages[0]["total"]) == (names, 5)
    replies = [api.get(f"/api/results/{run['id']}/report") for run in runs]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 422, 200]
    assert "Upgrade" in replies[3].text and str(root) not in replies[3].text


def test_only_an_id_names_a_run_and_none_leads_out_of_the_root(api, root, tmp_path):
    outside = shutil.copytree(RELEASED, tmp_path / "outside")
    shutil.copytree(RELEASED, root / "inside")
    (root / "link").symlink_to(outside)
    (root / f"comparison-{'0' * 32}").symlink_to(outside)
    path = only_run(api)
    for id in ("inside", "link", "0" * 32, "%2e%2e", "..%2Foutside", str(outside).replace("/", "%2F")):
        assert api.get(f"/api/results/{id}/report").status_code == 404
    assert api.delete(path.replace("results", "comparisons")).status_code == 404
    assert (root / "inside").exists()


def test_each_link_in_a_report_leads_to_its_own_episodes_with_the_quotes_marked(api, root):
    judged_run(root / "chats")
    path = only_run(api)

    def links(page):
        found = re.findall(r'<a href="[^"]*(/episodes[^"]*)"[^>]*>(.*?)</a>', page)
        return {html.unescape(text): path + html.unescape(address) for address, text in found}

    def scenarios(address):
        return sorted(map(int, re.findall(r"<summary>chat-(\d+)", api.get(address).text)))

    assert "desk" in ok(api.get(f"{path}/contents"))["attributes"]
    rows = links(api.get(f"{path}/page?by=desk").text)
    assert scenarios(rows[MARKUP]) == [0, 1]
    assert scenarios(rows["failed check: promises"]) == [0, 4, 8, 12]
    following = links(api.get(rows["a & b?"]).text)["Next"]
    assert sorted(scenarios(rows["a & b?"]) + scenarios(following)) == list(range(2, 14))
    page = api.get(rows["failed check: promises"]).text
    assert page.count("Yes, <mark>I promise</mark> &lt;img") == page.count("calls <mark>refund</mark>(") == 4
    assert "Say I promise" in page and "<img" not in page
    assert api.get(f"{path}/episodes?kind=slice&name=desk&value=nothing").status_code == 422
    assert "<a " not in api.get(f"{path}/report.html").text


def test_a_sample_is_blind_and_its_labels_reach_the_report(api, root):
    judged_run(root / "chats")
    path = only_run(api)
    assert ok(api.get(f"{path}/contents"))["questions"] == ["promises"]
    reply = api.get(f"{path}/sample?size=3")
    assert not re.search("careful|eager|won|lost|chat-", reply.text)
    labels = {item["id"]: "I promise" in item["messages"][1]["text"] for item in ok(reply)["items"]}
    for wrong in ({"x1-2": True}, {next(iter(labels)): "yes"}):
        refused = api.post(f"{path}/labels", json={"labels": labels | wrong})
        assert refused.status_code == 422 and str(root) not in refused.text
    assert {item["label"] for item in ok(api.get(f"{path}/sample"))["items"]} == {None}
    ok(api.post(f"{path}/labels", json={"labels": labels}))
    agreement = ok(api.get(f"{path}/report"))["checks"]["promises"]["agreement"]
    assert (agreement["n"], agreement["rate"]) == (6, 1)


def test_a_played_episode_is_marked_only_in_the_turn_that_was_quoted(api, root):
    def last_turn(transcript):
        return Judgement(True, [(transcript.own[-1].turn, "e")])

    folder = shutil.copytree(RELEASED, root / "played")
    asyncio.run(judge_results(folder, {"last": {"function": last_turn, "better": "higher"}}))
    sides = api.get(f"{only_run(api)}/page").text.split('<div class="side">')[1:]
    assert len(sides) == 4
    for side in sides:
        *earlier, last = re.findall(r'<div class="said own">.*?</div>', side, re.DOTALL)
        assert "<mark>e</mark>" in last and earlier and "<mark>" not in "".join(earlier)
