from playwright.sync_api import expect

from tests.model_server import Answer
from tests.web.driving import MARKUP, control, press, region


def test_a_sales_match_streams_side_by_side_and_survives_a_reload(page, site, looks_right):
    page.goto(f"{site.url}/#/sales")
    control(page, "Pack").select_option("insurance-renewal")
    control(page, "Search").fill("no such customer")
    expect(page.get_by_text("No scenario matches")).to_be_visible()
    control(page, "Search").fill("ins- price trusting")
    control(page, "Left engine").select_option("planner")
    control(page, "Econ envelope").select_option("auto")
    looks_right("arena-setup")
    with page.expect_request("**/api/run/*") as sent:
        press(page, "Start the match")
    assert sent.value.post_data_json["engine_params_left"] == {"planner_envelope": "auto"}
    expect(region(page, "Right panel")).to_contain_text("Plan")
    control(page, "Speed").select_option("instant")
    expect(page.get_by_text("Finished")).to_be_visible()
    looks_right("arena")
    said = page.get_by_role("log").all_inner_texts()
    page.reload()
    expect(page.get_by_text("Finished")).to_be_visible()
    assert page.get_by_role("log").all_inner_texts() == said


def test_a_hard_cold_match_can_be_stopped(page, site):
    page.goto(f"{site.url}/#/sales")
    control(page, "Start").select_option("1")
    page.get_by_label("Hard customer").check()
    press(page, "Start the match")
    expect(region(page, "Left panel")).to_contain_text("recorded")
    press(page, "Stop")
    expect(region(page, "Left panel")).to_contain_text("Stopped")


def test_selling_yourself(page, site, looks_right):
    page.goto(f"{site.url}/#/sales")
    press(page, "Play the agent yourself")
    control(page, "Your message").fill(f"What worries you? {MARKUP}")
    press(page, "Send")
    expect(page.get_by_role("log")).to_contain_text(MARKUP)
    looks_right("selling")
    while control(page, "Your message").count():
        press(page, "Suggest a line")
        press(page, "Send")
    expect(region(page, "Conversation").locator(".notice")).to_be_visible()


def test_boardsim_from_the_first_vote_to_the_end(page, site, looks_right):
    page.goto(f"{site.url}/#/boardsim")
    control(page, "Seed").fill("7")
    press(page, "Take the chair")
    expect(page.get_by_role("article")).to_have_count(4)
    page.get_by_label("Double down on quality").check()
    control(page, "Your pitch").fill(f"It improves product quality. {MARKUP}")
    press(page, "Put it to the vote")
    page.reload()
    expect(region(page, "Last vote")).to_contain_text("Product: true")
    while not region(page, "Game over").count():
        press(page, "Ask an adviser")
        if region(page, "Round 5").count():
            looks_right("boardsim")
        press(page, "Put it to the vote")
    looks_right("boardsim-end")
    page.get_by_role("link", name="Open the log").click()
    expect(page.locator("main")).to_contain_text(MARKUP)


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


def test_tool_calls_show_in_a_match_and_in_its_log(page, site, model, looks_right):
    calls = Answer(tool_calls=[("look_up", {"topic": MARKUP}), ("set_discount", {"percent": 40})])
    model.queue(calls, "It is 10% off.")
    page.goto(f"{site.url}/#/sales")
    control(page, "Left engine").select_option("llm")
    control(page, "Model").first.fill(model.model)
    page.get_by_label("Tools").check()
    press(page, "Start the match")
    control(page, "Speed").select_option("instant")
    left = region(page, "Left panel")
    expect(left).to_contain_text("Discount cap violation")
    expect(left).to_contain_text("set_discount(percent=40)")
    left.get_by_role("link", name="Open the log").click()
    expect(page.locator("main")).to_contain_text('set_discount(percent=40)\n→ {"price"')
    looks_right("log-tools")
