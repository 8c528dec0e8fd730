from pathlib import Path

from fastapi import FastAPI

import poc
from poc_server import Page, Routes, documented_errors
from tests.live_server import app_client, live_server, ok

SCRIPT = Path(__file__).parents[2] / "bin" / "run-server.sh"


def test_a_server_with_no_plugin_is_healthy(tmp_path):
    with poc.plugins.using([]), app_client(tmp_path) as api:
        health = ok(api.get("/health"))
        assert (health["status"], health["scenarios"], health["plugins"]) == ("healthy", 0, [])
        assert ok(api.get("/api/simulators")) == {"simulators": [], "checks": []}
        assert api.post("/reset").status_code == 404


def test_the_script_serves_the_picked_plugins(tmp_path):
    with live_server(tmp_path, "--plugins", "trenches", command=[SCRIPT]) as server:
        assert ok(server.http.get("/health"))["plugins"] == ["trenches"]
        assert "observations" in ok(server.http.post("/reset", json={}))
        assert server.http.get("/api/engines").status_code == 404


def test_boardsim_has_the_shared_routes_unless_the_root_is_switched(tmp_path):
    with app_client(tmp_path) as api:
        assert "round" in str(ok(api.post("/reset", json={})))
        assert "/trenches" in api.post("/reset", json={"scenario_id": "shipping_crisis"}).text
    with app_client(tmp_path, root="trenches") as api:
        assert "observations" in ok(api.post("/reset", json={}))
        assert "round" in str(ok(api.post("/boardsim/reset", json={})))


def test_a_plugin_adds_routes_and_a_page_and_a_broken_one_harms_nothing(tmp_path):
    (tmp_path / "page.js").write_text("export function mount() {}")

    class Greeter:
        @poc.hookimpl(optionalhook=True)
        def poc_routes(self):
            app = FastAPI(responses=documented_errors(410))
            app.get("/hello")(lambda: "hello")
            return [Routes("greeter", app)]

        @poc.hookimpl(optionalhook=True)
        def poc_pages(self):
            return [Page("greeter", "Greeter", tmp_path)]

    class Broken:
        @poc.hookimpl(optionalhook=True)
        def poc_routes(self):
            raise RuntimeError("no routes today")

    with poc.plugins.using(greeter=Greeter(), broken=Broken()), app_client(tmp_path) as api:
        assert ok(api.get("/greeter/hello")) == ok(api.get("/hello")) == "hello"
        assert ok(api.get("/greeter/health"))["status"] == "healthy"
        replies = ok(api.get("/greeter/openapi.json"))["paths"]["/hello"]["get"]["responses"]
        assert replies["410"]["description"] == "Gone"
        assert "mount" in api.get("/pages/greeter/page.js").text
        assert "no routes today" in str(ok(api.get("/api/plugins"))["problems"])
        assert ok(api.get("/health"))["scenarios"] == 160


def test_a_proxy_may_pass_the_prefix_on_or_strip_it(tmp_path):
    with app_client(tmp_path, prefix="/lab") as api:
        for sent in ("/lab", ""):
            assert ok(api.get(f"{sent}/boardsim/health"))["status"] == "healthy"
            assert ok(api.get(f"{sent}/boardsim/openapi.json"))["servers"] == [{"url": "/lab/boardsim"}]


def test_the_docs_need_no_other_site_and_type_every_reply(api):
    for mount in ("", "/sales", "/boardsim", "/trenches", "/kuhn/openenv"):
        assert "//cdn" not in api.get(f"{mount}/docs").text
        untyped = [
            f"{method} {path}"
            for path, methods in ok(api.get(f"{mount}/openapi.json"))["paths"].items()
            for method, operation in methods.items()
            for status, reply in operation["responses"].items()
            if status in ("200", "201", "202")
            and not all(kind["schema"] for kind in reply["content"].values())
        ]
        assert untyped == [], mount
