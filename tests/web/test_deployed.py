from playwright.sync_api import expect

from tests.live_server import bearer, live_server, ok
from tests.tls_proxy import tls_proxy
from tests.web.driving import control, press

TOKEN = "a-long-enough-test-token"


def test_signing_in_and_out_behind_a_tls_proxy_with_two_workers(browser, tmp_path, postgres):
    env = {"POC_DATABASE_URL": postgres.url, "POC_API_TOKEN": TOKEN, "POC_PREFIX": "/lab"}
    with (
        live_server(tmp_path, "--plugins", "sales", env=env) as one,
        live_server(tmp_path, "--plugins", "sales", env=env) as two,
        tls_proxy(tmp_path, one.url, two.url) as url,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        context.set_default_timeout(45_000)
        page = context.new_page()
        page.goto(f"{url}/lab/#/sales?speed=instant")
        control(page, "Token").fill(TOKEN)
        press(page, "Sign in")
        (cookie,) = context.cookies()
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/lab")
        press(page, "Start the match")
        expect(page.get_by_text("Finished")).to_be_visible()
        page.get_by_role("link", name="Logs").click()
        control(page, "Search").fill("SALES planner ")
        expect(page.get_by_role("status")).to_contain_text("1 to ")

        def statuses():
            copied = {"Cookie": f"{cookie['name']}={cookie['value']}"}
            return [worker.http.get("/api/episodes", headers=copied).status_code for worker in (one, two)]

        assert statuses() == [200, 200]
        press(page, "Sign out")
        expect(control(page, "Token")).to_be_visible()
        assert statuses() == [401, 401]
        assert ok(two.http.get("/api/episodes", headers=bearer(TOKEN)))["total"] == 2
