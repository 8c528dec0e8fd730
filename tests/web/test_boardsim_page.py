import re

from playwright.sync_api import expect

from tests.live_server import begin, ok
from tests.web.driving import MARKUP, control, press, region


def vote_for_the_first(page):
    page.get_by_role("radio").first.check()
    press(page, "Put it to the vote")


def test_a_game_explains_its_votes_from_the_first_to_the_end(page, site, looks_right):
    page.goto(f"{site.url}/#/boardsim")
    control(page, "Seed").fill("7")
    press(page, "Take the chair")
    expect(page.get_by_role("article")).to_have_count(4)
    page.set_viewport_size({"width": 375, "height": 667})
    for _ in range(4):
        vote_for_the_first(page)
    vote = region(page, "Last vote")
    expect(
        vote.get_by_text("tied with “Raise capital” at 2.3, and the CEO's option wins")
    ).to_be_in_viewport()
    expect(vote).to_be_focused()
    for weights in ("You 1.5 + Independent 0.8", "CFO 1 + Investor Rep 1.3"):
        expect(vote.get_by_text(weights)).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.set_viewport_size({"width": 1360, "height": 900})
    expect(page.get_by_role("radiogroup")).to_contain_text("cash -$1.74M")
    page.get_by_label("Buy its assets").check()
    control(page, "Your pitch").fill(f"It improves the product. It lowers our legal risk. {MARKUP}")
    press(page, "Put it to the vote")
    page.reload()
    expect(vote).to_contain_text("True Good for the product. It counted with the CTO.")
    expect(vote).to_contain_text("False Lowers risk.")
    expect(vote).to_contain_text("Wanted your option from the start.")
    expect(vote).to_contain_text(MARKUP)
    assert not re.search(r"_|\d,\d+k", page.locator("main").inner_text())
    looks_right("boardsim")
    control(page, "Vote shown").select_option(label="Round 1")
    expect(vote).to_contain_text("You were outvoted")

    while not region(page, "Game over").count():
        press(page, "Ask an adviser")
        press(page, "Put it to the vote")
    looks_right("boardsim-end")
    page.get_by_role("link", name="New game").click()
    region(page, "Games").get_by_role("link", name="Seed 7", exact=True).first.click()
    expect(region(page, "Game over")).to_be_visible()


def test_a_draft_is_kept_and_a_vote_is_held_once(page, site):
    id = ok(site.http.post("/boardsim/reset", json={"seed": 7}))["info"]["episode_id"]
    page.goto(f"{site.url}/#/play/boardsim?episode={id}")
    pitch = control(page, "Your pitch")
    pitch.fill("My own words.")
    press(page, "Ask an adviser")
    expect(page.get_by_text("Suggested:")).to_be_visible()
    expect(pitch).to_have_value("My own words.")

    ok(site.http.post("/boardsim/step", json={"action": {"decision": "cut_prices"}, "episode_id": id}))
    vote_for_the_first(page)
    expect(page.locator("#alerts")).to_contain_text("moved on")
    expect(region(page, "Round 2")).to_be_visible()
    expect(pitch).to_have_value("My own words.")
    assert "409" in page.errors.pop()

    press(page, "Ask an adviser")
    press(page, "Replace my draft")
    assert pitch.input_value().startswith("I propose")
    page.evaluate("""async () => {
        for (const _ of [1, 2]) {
            document.querySelector("[type=radio]").click();
            document.querySelector("[type=submit]").click();
            await new Promise((resume) => setTimeout(resume, 150));
        }
    }""")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert ok(site.http.get(f"/api/episodes/{id}"))["turn"] == 2


def test_a_players_game_is_watched_round_by_round(page, site):
    path = begin(site.http, "boardsim", seed=7, players={"ceo": "heuristic"})
    page.goto(f"{site.url}/#/play/boardsim?episode={path.rpartition('/')[2]}")
    expect(page.locator("main")).to_contain_text("The CEO is heuristic")
    expect(page.get_by_role("radio")).to_have_count(0)
    press(page, "Let it play this round")
    expect(region(page, "Round 2")).to_be_visible()
    assert ok(site.http.get(path))["turn"] == 1
