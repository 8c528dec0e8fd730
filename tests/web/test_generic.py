"""The pages and parts that serve every simulator."""

import re

from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.live_server import begin, ok
from tests.web.driving import control, framed, press, region


def test_a_comparison_in_a_later_seat_is_about_that_seat_until_it_is_deleted(page, site, looks_right):
    page.goto(f"{site.url}/#/compare?simulator=trenches")
    expect(control(page, "Metric")).to_contain_text("Final tension (lower is better)")
    expect(control(page, "Metric")).not_to_contain_text("Wins")
    control(page, "Seat").select_option("iran")
    control(page, "Scenarios").fill("1")
    control(page, "Repeats").fill("2")
    press(page, "Start comparison")
    expect(region(page, "Disagreements to replay")).to_contain_text(re.compile(r"did best in \d of 2 "))
    expect(framed(page).locator("body")).to_contain_text(
        re.compile("seat Iran.*final tension.*US resupply", re.DOTALL)
    )
    result = page.url
    with page.expect_download() as saved:
        page.get_by_role("link", name="CSV").click()
    assert re.fullmatch(r"trenches_random-vs-heuristic_[\d-]+\.csv", saved.value.suggested_filename)

    page.get_by_role("link", name="Scored").first.click()
    expect(page.get_by_role("heading", name="What Iran knows")).to_be_visible()
    expect(page.locator("main")).to_contain_text(
        re.compile(r"as Iran · repeat \d.*Return of Iran \(random\)")
    )
    with page.expect_response("**/fork") as forked:
        press(page, "Fork from here")
    fork = forked.value.json()
    assert (fork["to_move"], fork["label"]) == (["iran"], "")
    expect(region(page, "Your move as Iran")).to_be_visible()

    page.goto(f"{site.url}/#/logs?q=trenches+random")
    row = page.get_by_role("row").filter(has_text="as Iran").first
    expect(row.get_by_role("cell").nth(1)).to_have_text("random")
    looks_right("log-list")

    page.goto(result)
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    press(page, "Delete")
    expect(region(page, "All runs")).to_be_visible()
    assert "4 episodes in Logs" in asked[0]
    page.goto(f"{site.url}/#/logs/{fork['id']}")
    expect(page.locator("main")).to_contain_text("forked at turn 1")
    expect(page.get_by_role("link", name=re.compile("The original|Its comparison"))).to_have_count(0)


def test_the_form_names_a_wrong_field_and_offers_the_operators_checks_and_profiles(page, site):
    page.goto(f"{site.url}/#/compare?simulator=sales")
    control(page, "Reference arm").select_option("llm")
    press(page, "Start comparison")
    expect(page.get_by_role("alert")).to_have_text("The llm engine needs a model. Dismiss")
    expect(control(page, "Model")).to_be_focused()
    control(page, "Reference arm").select_option("baseline")
    control(page, "Repeats").fill("5000")
    press(page, "Start comparison")
    expect(page.get_by_role("alert")).to_contain_text("Repeats: ")
    expect(page.locator("[aria-invalid]")).to_have_attribute("aria-label", "Repeats")
    page.errors.clear()

    control(page, "Repeats").fill("1")
    control(page, "Scenarios").fill("2")
    control(page, "Profile").select_option(label="Craigslist")
    control(page, "Checks").select_option("policy")
    control(page, "Metric").select_option(label="Promises (lower is better)")
    press(page, "Start comparison")
    expect(framed(page).locator(".verdict")).to_contain_text("promises")
    page.go_back()
    control(page, "Search").fill("CRAIGSLIST planner ")
    expect(page.get_by_role("row")).to_have_count(2)
    expect(region(page, "All runs")).to_contain_text("checks: policy · profile: craigslist")


def test_a_move_is_played_once_whatever_happens_to_clicks_replies_and_tabs(page, site):
    others = dict.fromkeys(["us", "israel", "hezbollah", "gulf", "oversight"], "heuristic")
    path = begin(site.http, "trenches", seed=1, players=others)
    # As for a world that has no page of its own.
    page.route(
        "**/pages/trenches/page.js", lambda route: route.fulfill(body="", content_type="text/javascript")
    )
    page.goto(f"{site.url}/#/play/trenches?episode={path.rpartition('/')[2]}")

    def assert_at_turn(turn):
        expect(region(page, "Your move").locator("dd").first).to_have_text(str(turn))
        expect(page.locator("[aria-busy]")).to_have_count(0)
        assert ok(site.http.get(path))["turn"] == turn

    control(page, "Type").select_option(label="Strike")
    assert "US" in (targets := control(page, "Target").inner_text().split()) and "Iran" not in targets
    control(page, "Prediction").fill("calm")
    press(page, "Make the move")
    expect(page.get_by_role("alert")).to_contain_text("Prediction: write this as JSON")
    control(page, "Prediction").fill("")

    # The page's clock is held, so the second click comes 150 ms after the first and after its reply.
    page.clock.install(time=0)
    page.clock.pause_at(60)
    move = page.get_by_role("button", name="Make the move")
    move.press("Enter")
    expect(region(page, "Your move")).to_contain_text("Last reward")
    expect(move).to_be_focused()
    page.clock.run_for(150)
    move.press("Enter")
    page.clock.resume()
    assert_at_turn(1)

    page.route("**/step", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Make the move")
    expect(page.get_by_role("alert")).to_contain_text("Send the move again")
    press(page, "Make the move")
    assert_at_turn(2)
    expect(page.get_by_role("alert")).to_be_empty()

    ok(site.http.post(f"{path}/step", json={"move": {"type": "hold"}}))
    press(page, "Make the move")
    expect(page.get_by_role("alert")).to_contain_text("moved on")
    assert_at_turn(3)
    page.errors.clear()


def test_a_stopped_match_is_listed_as_stopped(page, site):
    match = ok(site.http.post("/sales/api/run/ins-001", json={"seed_end_override": 1, "speed": "1x"}))
    with connect(f"{site.ws_url}/sales/ws/{match['session_id']}", proxy=None) as socket:
        socket.send('{"action": "stop"}')
        assert "session_complete" in list(socket)[-1]
    page.goto(site.url)
    expect(region(page, "Recent episodes").get_by_role("row").nth(1)).to_contain_text("Stopped")


KIT = """async () => {
  const k = await import("./static/kit.js");
  const small = { a: [[0, 0.004], [1, 0.013]] };
  const charts = [k.signed, (value) => k.signed(value)].map((format) => k.lines("", small, { format }));
  document.querySelector("main").append(...charts);
  while (!charts[1].querySelector("text")) await new Promise(requestAnimationFrame);
  return [
    ["return.us", "goal:us_resupply_confidence", "status"].map(k.words),
    [k.money(768.4), k.money(360), k.money(-1254000, { short: true }), k.signed(-0.001)],
    [k.apart([76.2, 75.9]), k.apart([3, 3])],
    charts.map((chart) => [...chart.querySelectorAll("[text-anchor=end]")].map((tick) => tick.textContent)),
    k.plain("No profile 'x'. Available: a, b. Or name a file that `poc fit` wrote."),
  ];
}"""


def test_names_figures_and_ticks_are_written_for_people(page, site):
    page.goto(f"{site.url}/#/nowhere")
    expect(page.get_by_role("heading", name="No such page")).to_be_visible()
    assert page.evaluate(KIT) == [
        ["Return: US", "Goal: US resupply confidence", "Status"],
        ["$768.40", "$360", "-$1.25M", "0"],
        [["76.2", "75.9"], ["3", "3"]],
        [["0", "+0.005", "+0.01", "+0.015"], ["0", "+0.01", "+0.02"]],
        "No profile 'x'. Available: a, b.",
    ]
