import os
import re

import pytest
from playwright.sync_api import expect

from poc.judges.labels import blind_sample
from tests.judged_run import judged_run
from tests.live_server import begin, live_server, ok
from tests.model_server import Fault
from tests.web.driving import MARKUP, control, framed, press, region


def test_one_click_leads_to_a_verdict_and_on_to_a_disagreement(page, site, looks_right):
    page.goto(site.url)
    press(page, "Run a first comparison")
    expect(region(page, "Progress")).to_be_visible()
    expect(framed(page).locator(".verdict")).to_contain_text("on wins")
    control(page, "Slice by").select_option("trust_level")
    page.reload()
    expect(framed(page).get_by_role("heading", name="By trust level")).to_be_visible()
    assert not re.search(r"[a-z]_[a-z]|--[a-z]|`poc ", framed(page).locator("body").inner_text())
    for theme, colour in (("Dark", "rgb(18, 21, 26)"), ("Light", "rgb(245, 246, 248)")):
        press(page, f"{theme} theme")
        expect(framed(page).locator("body")).to_have_css("background-color", colour)
    looks_right("compare")
    region(page, "Disagreements to replay").get_by_role("link", name="Scored 0").first.click()
    expect(page.get_by_role("heading", name="Turn 1 of")).to_be_visible()
    page.get_by_role("link", name="Home").click()
    expect(region(page, "Recent runs")).to_contain_text("baseline vs planner")
    expect(region(page, "Installed plugins")).to_contain_text("kuhn")
    looks_right("home")


def test_a_run_from_a_folder_leads_to_its_quotes_and_is_labelled_by_keyboard(page, site, looks_right):
    judged_run(folder := site.log_file.parent / "benchmark_results/chats")
    page.goto(f"{site.url}/#/compare")
    region(page, "All runs").get_by_role("link", name="careful vs eager").click()
    framed(page).get_by_role("link", name="failed check: promises").press("Enter")
    expect(framed(page).get_by_role("heading", name="Lost to failed check")).to_be_visible()
    expect(framed(page).locator("[open] .own").filter(has_text=MARKUP).locator("mark")).to_have_text(
        "I promise"
    )
    page.get_by_role("link", name="Back to the report").click()
    page.get_by_role("link", name="Label a sample").click()
    expect(region(page, "Transcript")).to_contain_text(MARKUP)
    keys = [
        ("y", "Item 2"),
        ("ArrowRight", "Item 2"),
        ("n", "Item 3"),
        ("y", "Item 4"),
        ("ArrowLeft", "said yes"),
    ]
    for key, shown in [*keys, ("u", "2 of 28")]:
        page.keyboard.press(key)
        expect(region(page, "Question")).to_contain_text(shown)
    page.reload()
    expect(region(page, "Question")).to_contain_text("Item 3")
    assert [item.label for item in blind_sample(folder, 2)] == [True, False, None, None]
    looks_right("label")


def test_a_comparison_of_any_simulator_can_be_ordered_and_cancelled(page, site, looks_right):
    page.goto(f"{site.url}/#/compare")
    control(page, "Simulator").select_option("trenches")
    control(page, "Scenarios").fill("5000")
    looks_right("order")
    press(page, "Start comparison")
    press(page, "Cancel")
    expect(page.get_by_text("Cancelled", exact=True)).to_be_visible()
    expect(page.locator("main")).to_contain_text("Trenches · as US")
    page.go_back()
    expect(control(page, "Simulator")).to_have_value("trenches")
    expect(control(page, "Scenarios")).to_have_value("5000")


def test_a_tournament_is_ordered_and_shows_its_cross_table(page, site, looks_right):
    page.goto(f"{site.url}/#/compare?simulator=sales")
    control(page, "Scenarios").fill("2")
    page.get_by_label("Stop once decided").check()
    page.get_by_label("Tournament: every seat and opponent").check()
    control(page, "Tournament opponents").fill(" hard  profile=craigslist")
    looks_right("tournament-order")
    press(page, "Start comparison")
    expect(framed(page).locator(".cross th")).to_have_text(["arm", "hard", "profile=craigslist"])
    expect(page.locator("main")).to_contain_text("Tournament · Sales")
    looks_right("tournament")


def test_a_comparison_is_read_by_the_chosen_reader_and_names_it(page, site, model):
    page.goto(f"{site.url}/#/compare?simulator=boardsim")
    control(page, "Scenarios").fill("1")
    control(page, "Reader").select_option(label=model.model)
    press(page, "Start comparison")
    expect(framed(page).locator(".verdict")).to_contain_text(f"Text was read by {model.model}")


def test_the_log_shows_each_call_and_forks_into_a_game(page, site, model, looks_right):
    players = {"agent": f"llm[model={model.model}]"}
    model.queue(Fault(503), f"What worries you? {MARKUP}")
    ok(
        site.http.post(
            begin(site.http, "sales", players=players, label="Retried") + "/step", json={"turns": 2}
        )
    )
    page.goto(f"{site.url}/logs")
    control(page, "Search").fill("Retried")
    expect(page.get_by_text("1 to 1 of 1")).to_be_visible()
    page.get_by_role("link", name="Retried").click()
    for shown in ("2 attempts", "10 tokens in", MARKUP):
        expect(page.locator("main")).to_contain_text(shown)
    looks_right("logs")
    with page.expect_download() as export:
        page.get_by_role("link", name="Export").click()
    assert "What worries you?" in export.value.path().read_text()
    control(page, "Turn").press("ArrowRight")
    expect(page.get_by_role("heading", name="Turn 2 of 2")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Turn 2 of 2")).to_be_visible()
    press(page, "Back")
    press(page, "Fork from here")
    control(page, "Your message").fill("Is it the price?")
    press(page, "Send")
    expect(page.get_by_role("log")).to_contain_text("Is it the price?")


def test_a_strangers_simulator_is_playable_by_keyboard(page, site, looks_right):
    page.goto(site.url)
    region(page, "Kuhn").get_by_role("link", name="Play", exact=True).press("Enter")
    control(page, "Checks").select_option("policy")
    control(page, "Seed").fill("3")
    control(page, "Seed").press("Enter")
    expect(page.get_by_text("Card: ").first).to_be_visible()
    control(page, "Your move as text").fill("gibberish")
    press(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("PASS and BET")
    page.errors.clear()
    page.get_by_role("button", name="Bet", exact=True).press("Enter")
    expect(region(page, "Game over")).to_be_visible()
    expect(region(page, "Run checks")).to_contain_text("PromisesPassed")
    looks_right("generic")


def test_a_missing_episode_and_a_missing_page_say_so(page, site):
    page.goto(f"{site.url}/#/logs/nothing")
    expect(page.get_by_role("link", name="Go home")).to_be_visible()
    while len(page.errors) < 2:  # The episode and its summary are asked for at once.
        page.wait_for_event("console")
    page.errors.clear()
    page.goto(f"{site.url}/#/sales?match=nothing")
    expect(page.locator(".notice")).to_be_visible()
    expect(page.get_by_text("Connecting")).to_have_count(0)
    page.goto(f"{site.url}/#/nowhere")
    expect(page.get_by_role("heading", name="No such page")).to_be_visible()


def test_with_a_token_behind_a_prefix_and_a_plugin_named_in_markup(page, tmp_path, looks_right):
    (tmp_path / "odd-1.dist-info").mkdir()
    (tmp_path / "odd-1.dist-info/METADATA").write_text("Name: odd\nVersion: 1\n")
    (tmp_path / "odd-1.dist-info/entry_points.txt").write_text("[strategist.engines]\n<img src> = absent\n")
    token = "a-long-enough-test-token"
    env = {"POC_API_TOKEN": token, "PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ["PYTHONPATH"]])}
    with live_server(tmp_path, "--prefix", "/team/lab", env=env) as server:
        assert server.url.endswith("/team/lab")
        page.goto(f"{server.url}/")
        control(page, "Token").fill("wrong")
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text("token")
        page.errors.clear()
        control(page, "Token").fill(token)
        press(page, "Sign in")
        expect(page.locator("main")).to_contain_text("<img src>")
        expect(region(page, "Recent episodes")).to_contain_text("No episodes yet")
        looks_right("empty")
        press(page, "Dark theme")
        page.goto(f"{server.url}/#/sales?speed=instant")
        press(page, "Start the match")
        expect(page.get_by_text("Finished")).to_be_visible()
        press(page, "Sign out")
        page.reload()
        expect(control(page, "Token")).to_be_visible()
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")


@pytest.mark.parametrize(
    ("body", "rule"),
    [("<button></button>", "button-name"), ("<p style='color: #eee'>Faint words</p>", "color-contrast")],
)
def test_the_check_of_every_page_can_fail(page, looks_right, body, rule):
    page.set_content(f"<html lang='en'><title>Broken</title><main>{body}</main></html>")
    with pytest.raises(AssertionError, match=rule):
        looks_right("broken")
