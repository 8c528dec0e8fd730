import re

import pytest
from playwright.sync_api import expect

from tests.live_server import live_server, ok
from tests.model_server import Fault, ModelServer
from tests.trenches.feed_server import feed_server
from tests.trenches.playing import session
from tests.web.driving import MARKUP, control, press, region

RAW = re.compile(r"[a-z]_[a-z]|\bUs\b|Return\.|undefined|NaN|\bnull\b|\bfalse,|\b(\d+), believes \1\b")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """With a good and a bad feed. The model of `gulf` answers, and that of `hezbollah` fails."""
    folder = tmp_path_factory.mktemp("trenches")
    with ModelServer() as model, feed_server(folder) as feeds:
        model.respond_with(lambda asked: {"type": "defend"} if asked.body["model"] == "sound" else Fault(401))
        env = {"TRENCHES_FEEDS": str(feeds.file), "TRENCHES_MODEL_BASE_URL": model.base_url}
        for seat, name in (("GULF", "sound"), ("HEZBOLLAH", "broken")):
            env |= {f"TRENCHES_MODEL_PROVIDER_{seat}": "custom", f"TRENCHES_MODEL_NAME_{seat}": name}
        with live_server(folder, env=env) as server:
            yield server


def opened(page, site, turns=0, eyes="", **settings):
    path = session(site.http, **settings)
    for _ in range(turns):
        ok(site.http.post(f"{path}/step", json={}))
    page.goto(f"{site.url}/#/trenches?session={path.split('/')[-1]}&eyes={eyes}")
    return path


def actor(page, name):
    return page.get_by_role("article", name=name)


def choices(page, name):
    return control(page, name).locator("option").all_inner_texts()


def inject(page, headline, who=""):
    control(page, "Headline").fill(headline)
    control(page, "Who reacts").select_option(who)
    press(page, "Inject the news")
    return page.get_by_role("log").locator(".well").first


def reads_well(page):
    assert not RAW.search(page.locator("main").inner_text())
    page.set_viewport_size({"width": 375, "height": 800})
    cut_off = "[...document.querySelectorAll('html, .scroll')].some(one => one.scrollWidth > one.clientWidth)"
    assert not page.evaluate(cut_off)
    page.set_viewport_size({"width": 1360, "height": 900})


def test_the_operator_sees_who_moved_how_news_was_read_and_what_it_would_change(page, site, looks_right):
    path = opened(page, site, turns=3)
    expect(actor(page, "Iran").get_by_text("Heuristic", exact=True)).to_be_visible()
    expect(actor(page, "Gulf states")).to_contain_text("Model sound")
    expect(actor(page, "Hezbollah")).to_contain_text("Heuristic, as broken failed")

    told = inject(page, "Missile strike hits tanker", "israel")
    expect(told).to_contain_text(
        re.compile(r"Turn 4: .*escalating and violent, on the topic shipping.*by \+\d")
    )
    expect(told.locator(".badge")).to_have_count(1)
    expect(actor(page, "Iran")).to_contain_text("Sat out turn 4")
    page.get_by_role("group", name="Event graph").get_by_role("button", name="Missile").press("Enter")
    expect(region(page, "Latent events")).to_contain_text(re.compile("Turn 4.*from turn 4"))
    told = inject(page, f"Bakery wins a prize {MARKUP}")
    expect(told).to_have_text(
        f"Turn 5: Bakery wins a prize {MARKUP}"
        "Read as unrelated to the crisis, so it opens no event and changes nothing."
    )

    study = region(page, "What if")
    control(page, "Runs").fill("4")
    control(page, "Supposed headline").fill("Bakery wins a prize")
    press(page, "Run both futures")
    expect(study).to_contain_text("Both futures are the same")
    expect(control(page, "Its move")).to_have_count(0)
    control(page, "Actor").select_option("oversight")
    assert "Strike" not in choices(page, "Its move")
    control(page, "Actor").select_option("iran")
    control(page, "Its move").select_option("strike")
    press(page, "Run both futures")
    expect(study).not_to_contain_text("Both futures")
    control(page, "Its target").select_option("gulf")
    control(page, "Supposed headline").fill("Ceasefire signed")
    press(page, "Run both futures")
    expect(study).to_contain_text(re.compile(r"calming.*Iran plays “Strike: Gulf states”"))
    expect(study).to_contain_text(re.compile(r"Tension averages [\d.]+ with the change and [\d.]+ without"))
    expect(study.locator(".axis-title")).to_contain_text(["Runs", "Tension at the end", "minus without"])
    reads_well(page)
    looks_right("trenches")
    control(page, "Runs").fill("1000")
    control(page, "Turns ahead").fill("1000")
    press(page, "Run both futures")
    expect(page.locator("main, #alerts").filter(has_text="20,000")).to_have_count(1)
    expect(study).not_to_contain_text("averages")
    assert "400" in page.errors.pop()

    for turn in (5, 1):
        control(page, "Turn").fill(str(turn))
        us = ok(site.http.get(f"{path}/sources/monitor", params={"turn": turn}))["agents"][0]
        counts = f"{us['received_report_count']} ({us['new_report_count']} new)"
        expect(region(page, "Source health").get_by_role("row", name="United")).to_contain_text(counts)
    expect(page.get_by_role("button", name="Play a turn")).to_be_disabled()
    page.reload()
    press(page, "Fork here")
    expect(control(page, "Turn")).to_have_attribute("max", "1")
    press(page, "Follow live feeds")
    press(page, "Fetch now")
    health = region(page, "Source health")
    for name, status in (("Gulf", "Healthy"), ("United", "Degraded"), ("Iran", "Blocked")):
        expect(health.get_by_role("row", name=name)).to_contain_text(status)
    expect(health).to_contain_text("Bad wire: The feed could not be parsed")
    press(page, "Stop live feeds")
    page.get_by_role("link", name="Trenches", exact=True).click()
    expect(region(page, "Sessions").get_by_role("row").nth(1)).to_contain_text(
        "Baseline alertFog and oversight, seed 3, reader words, forked at turn 1Turn 1"
    )


def test_a_seat_plays_its_own_move_once_and_sees_the_result_but_not_the_truth(page, site, looks_right):
    page.goto(f"{site.url}/#/trenches")
    control(page, "Seed").fill("3")
    control(page, "Play as").select_option("iran")
    replies = []
    page.on("response", lambda reply: "/trenches/sessions" in reply.url and replies.append(reply))
    with page.expect_response("**/trenches/sessions?brief=true") as begun:
        press(page, "Begin")
    path = f"/sessions/{begun.value.json()['session_id']}"
    expect(page.get_by_text("news read by words")).to_be_visible()
    expect(control(page, "Target")).to_be_disabled()
    control(page, "Action").select_option("deceive")
    assert choices(page, "Target")[:3] == ["Choose…", "United States", "Israel"]
    assert "Iran" not in choices(page, "Target")
    control(page, "Target").select_option("us")
    page.get_by_role("button", name="Play a turn").evaluate(
        "button => new Promise(done => { button.click(); setTimeout(() => done(button.click()), 150) })"
    )
    expect(page.locator("[aria-busy]")).to_have_count(0)
    now, result = ok(site.http.get(path)), region(page, "Result")
    assert now["world"]["turn"] == 1
    expect(result).to_contain_text("In turn 1, “Deceive: United States” was carried out")
    expect(result).to_contain_text(f"Reward for turn 1+{round(now['rewards']['iran']['total'], 2)}")

    ok(site.http.post(f"{path}/step", json={}))
    control(page, "Reason").fill("My draft")
    press(page, "Play a turn")
    expect(page.locator("#alerts")).to_contain_text("had moved on")
    expect(page.get_by_text("Turn 2", exact=True)).to_be_visible()
    expect(control(page, "Reason")).to_have_value("My draft")
    assert "409" in page.errors.pop()

    control(page, "Action").select_option("strike")
    while "iran" not in ok(site.http.get(path))["recent_traces"][-1]["oversight"]["action_override"]:
        press(page, "Play a turn")
    turn = ok(site.http.get(path))["world"]["turn"]
    expect(result).to_contain_text(f"In turn {turn}, Oversight overrode “Strike: United States”")
    expect(region(page, "Your latest moves").get_by_role("row").nth(1)).to_contain_text("Overridden")
    reads_well(page)
    looks_right("trenches-seat")
    assert not [reply.url for reply in replies if re.search("latent_|recent_traces", reply.text())]
    assert ok(site.http.get(f"/api/episodes/{now['episode_id']}/summary"))["seat"] == "iran"

    control(page, "Seen through").select_option("us")
    expect(region(page, "Your move as United States")).to_be_visible()
    hidden = re.compile(r"Planted by|Iran plants|Deceive: United|\d, believes|Latent|What if|Open the log")
    expect(page.locator("main")).not_to_contain_text(hidden)
    control(page, "Seen through").select_option("")
    expect(actor(page, "Iran")).to_contain_text(re.compile(f"A person.*Overridden in turn {turn}"))
    control(page, "Turn").fill("2")
    expect(region(page, "Belief beside truth")).to_contain_text("Planted by Iran")


def test_a_fork_from_the_logs_opens_here_and_offers_no_feeds_that_it_would_refuse(page, site):
    path = session(site.http, training_stage="stage_2_partial")
    parent = ok(site.http.get(path))["episode_id"]
    fork = ok(site.http.post(f"/api/episodes/{parent}/fork", json={"players": {"us": "random"}}))["id"]
    page.goto(f"{site.url}/#/play/trenches?episode={fork}")
    expect(region(page, "Source health")).to_contain_text("Live feeds need the stage")
    expect(page.get_by_role("button", name="Follow live feeds")).to_have_count(0)
    press(page, "Play a turn")
    expect(actor(page, "United States")).to_contain_text("Player random")
    assert ok(site.http.get(f"/api/episodes/{fork}"))["turn"] == 1
