from playwright.sync_api import expect

from tests.web.driving import MARKUP, control, press, region


def test_trenches_as_the_operator_and_in_a_seat(page, site, looks_right):
    page.goto(f"{site.url}/#/trenches")
    control(page, "Seed").fill("3")
    press(page, "Begin")
    expect(page.get_by_role("article")).to_have_count(6)
    for _ in range(5):
        press(page, "Play a turn")
    control(page, "Headline").fill("Missile strike hits tanker in the strait")
    press(page, "Inject the news")
    expect(page.get_by_role("log")).to_contain_text("Iran ·")
    page.get_by_role("group", name="Event graph").get_by_role("button").last.press("Enter")
    expect(region(page, "Latent events")).to_contain_text("Severity")
    control(page, "Supposed headline").fill("Ceasefire signed")
    press(page, "Run both futures")
    expect(page.get_by_role("img", name="Tension at the end")).to_be_visible()
    looks_right("trenches")

    control(page, "Seen through").select_option("iran")
    control(page, "Action").select_option("deceive")
    control(page, "Target").select_option("us")
    press(page, "Play a turn")
    expect(control(page, "Action")).to_have_value("deceive")
    press(page, "Make the move")
    expect(page.get_by_text("Turn 8", exact=True)).to_be_visible()
    control(page, "Headline").fill(MARKUP)
    press(page, "Inject the news")
    expect(page.get_by_role("log")).to_contain_text(MARKUP)
    expect(region(page, "Belief beside truth")).to_contain_text("Real")
    looks_right("trenches-eyes")

    control(page, "Seen through").select_option("us")
    expect(region(page, "Belief beside truth")).to_contain_text("Planted by Iran")
    control(page, "Turn").fill("2")
    expect(page.get_by_text("Replay", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Play a turn")).to_be_disabled()
    page.reload()
    expect(page.get_by_text("Turn 2", exact=True)).to_be_visible()
    expect(control(page, "Seen through")).to_have_value("us")
    press(page, "Fork here")
    expect(control(page, "Turn")).to_have_attribute("max", "2")
    press(page, "Follow live feeds")
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    press(page, "Stop live feeds")
    expect(region(page, "Provider health")).to_contain_text("Fallback only")
