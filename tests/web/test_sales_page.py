from playwright.sync_api import expect

from tests.live_server import begin, ok
from tests.model_server import Answer
from tests.web.driving import MARKUP, control, press, region


def test_a_match_is_found_played_explained_and_survives_a_reload(page, site, looks_right):
    page.goto(f"{site.url}/#/sales")
    search, found = control(page, "Search"), control(page, "Scenario").locator("option")
    for text, count in {"piano ": 4, "sales insurance-renewal": 51, "Hesitant": 31, "nobody": 0}.items():
        search.fill(text)
        expect(found).to_have_count(count)
    expect(page.get_by_text("No scenario matches")).to_be_visible()
    control(page, "Pack").select_option("ecommerce-cart")
    search.fill("piano")
    expect(found.first).to_contain_text("piano")
    expect(found.nth(2)).to_be_in_viewport(ratio=0.9)
    search.fill("cart-020")
    expect(found).to_have_count(1)
    search.press("Enter")
    expect(control(page, "Scenario")).to_be_focused()
    looks_right("arena-setup")
    assert "match=" not in page.url

    press(page, "Start the match")
    left, right = region(page, "Left panel"), region(page, "Right panel")
    expect(right).to_contain_text("Plan")
    left.get_by_role("log").evaluate("log => log.scrollTo(0, 0)")
    control(page, "Speed").select_option("instant")
    expect(page.get_by_text("Finished")).to_be_visible()
    assert left.get_by_role("log").evaluate("log => log.scrollTop") == 0
    expect(right.get_by_text("A no", exact=True)).to_be_in_viewport()
    for said in ("Offers $747", "check rejected a draft", "Last move: hold price", "price (not agreed)"):
        expect(right).to_contain_text(said)
    expect(page.locator("main")).to_contain_text("Scenario cart-020 of Ecommerce cart, seed 0")
    assert "_" not in right.text_content()
    looks_right("arena")
    said = page.get_by_role("log").all_inner_texts()
    page.reload()
    expect(page.get_by_text("Finished")).to_be_visible()
    assert page.get_by_role("log").all_inner_texts() == said


def test_a_stopped_match_says_so_everywhere_and_its_settings_are_kept(page, site):
    page.goto(f"{site.url}/#/sales")
    chosen = {
        "Start": "1",
        "Customer profile": "craigslist",
        "Left engine": "planner",
        "Econ envelope": "auto",
    }
    for name, value in chosen.items():
        control(page, name).select_option(value)
    page.get_by_label("Hard customer").check()
    press(page, "Start the match")
    expect(page.locator("main")).to_contain_text(
        "a hard rule-based customer, profile “craigslist”, a cold start"
    )
    expect(region(page, "Left panel")).to_contain_text("Planner envelope: auto")
    press(page, "Stop")
    expect(page.get_by_text("Stopped", exact=True)).to_have_count(3)
    again = page.get_by_role("link", name="New match")
    expect(again).to_be_focused()
    again.click()
    expect(page.get_by_label("Hard customer")).to_be_checked()
    assert {name: control(page, name).input_value() for name in chosen} == chosen
    expect(region(page, "Recent matches").get_by_role("row").nth(1)).to_contain_text("Planner Stopped")
    page.goto(site.url)
    expect(region(page, "Recent episodes").get_by_role("row").nth(1)).to_contain_text("Stopped")


def test_selling_keeps_a_draft_posts_once_and_explains_the_floor(page, site, looks_right):
    path = begin(site.http, "sales", pack="ecommerce-cart", scenario="cart-020", seed=2)
    page.goto(f"{site.url}/#/play/sales?episode={path.rpartition('/')[2]}")
    message, log = control(page, "Your message"), page.get_by_role("log")
    message.fill(f"What worries you? {MARKUP}")
    press(page, "Suggest a line")
    press(page, "Keep mine")

    page.route("**/step", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Send")
    expect(page.locator("#alerts")).to_contain_text("does not answer")
    assert "ERR_FAILED" in page.errors.pop()
    press(page, "Send")
    expect(log.locator(".bubble", has_text=MARKUP)).to_have_count(1)
    assert ok(site.http.get(path))["turn"] == 2
    expect(log).to_contain_text("Asks a question")
    looks_right("selling")

    press(page, "Suggest a line")
    expect(message).not_to_have_value("")
    message.fill("Your parcel is tracked.")
    press(page, "Send")
    message.fill("I can do $360. Shall we go ahead?")
    press(page, "Send")
    expect(log).to_contain_text("Offers $360, below the floor of $698.72")
    focused = page.locator(":focus")
    expect(focused).to_contain_text("The customer agreed to $360, which is below the floor of $698.72")


def test_a_scenario_of_any_pack_can_be_sold_from_the_whole_list(page, site):
    page.goto(f"{site.url}/#/sales")
    control(page, "Search").fill("retention software")
    press(page, "Play the agent yourself")
    expect(page.locator("main")).to_contain_text("of Retention")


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
    expect(left).to_contain_text("Below the floor")
    expect(left).to_contain_text("set_discount(percent=40)")
    left.get_by_role("link", name="Open the log").click()
    expect(page.locator("main")).to_contain_text('set_discount(percent=40)\n→ {"price"')
    looks_right("log-tools")


def test_a_fork_seats_the_visitor_as_the_customer_who_is_not_told_the_floor(page, site):
    path = begin(site.http, "sales", scenario="cart-020", pack="ecommerce-cart", seed=2)
    ok(site.http.post(f"{path}/step", json={"move": "I can do $360. Shall we go ahead?"}))
    page.goto(f"{site.url}/#/logs/{path.rpartition('/')[2]}?turn=1&seat=customer")
    press(page, "Fork from here")
    expect(page.get_by_role("heading", name="You are the customer")).to_be_visible()
    expect(region(page, "Your brief")).to_contain_text("Your limit")
    assert "698.72" not in page.locator("main").inner_text()
    press(page, "Suggest a line")
    expect(control(page, "Your message")).not_to_have_value("")
    control(page, "Your message").fill("Very well. [accept]")
    press(page, "Send")
    expect(page.locator(":focus")).to_contain_text("For the agent: Below the floor")
