"""Keys and passwords stay out of replies, logs and the store, and hiding one harms nothing around it."""

import csv
import json

import pytest

import poc
from poc.store.ingest.arm import ingest
from poc_server import Settings, create_app, redacted
from tests.live_server import app_client, bearer, begin, live_server, ok
from tests.model_server import Fault
from tests.server.jobs import ended, start_comparison

KEY = "sk-test-0123456789abcdef"


def test_hiding_a_token_in_a_report_keeps_its_cells_and_markup(api, tmp_path):
    ids = ["pay?token=abc123", 'say "token=abc123"', "mailto:ann@shop.example https://shop.example"]
    file, messages = tmp_path / "chats.jsonl", [{"role": "assistant", "content": "Hello."}]
    file.write_text("\n".join(json.dumps({"id": id, "score": 1, "messages": messages}) for id in ids))
    ingest(file, tmp_path / "benchmark_results/chats", label="v2?token=abc123")
    (run,) = ok(api.get("/api/results"))["runs"]
    path = f"/api/results/{run['id']}/report"
    rows = list(csv.DictReader(api.get(f"{path}.csv").text.lstrip("\ufeff").splitlines()))
    assert {row["scenario_id"] for row in rows} == {id.replace("abc123", "[secret]") for id in ids}
    assert {float(row["return"]) for row in rows} == {1}
    page = api.get(f"{path}.html").text
    assert "abc123" not in page and page.count("<td") == page.count("</td>") > 0
    assert "abc123" not in str(ok(api.get(path)))


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://lab:SECRET@db/lab",
        "redis://:SECRET@[::1]:6379",
        "postgresql://lab@db/lab?password=SECRET&sslmode=require",
        '"GET /ws?token=SECRET HTTP/1.1"',
        r'{"said": "a \"token=SECRET\" b"}',
        "<td>llm[url=?token=SECRET]</td>",
    ],
)
def test_only_the_secret_is_replaced(text):
    hidden = text.replace("SECRET", "[secret]")
    assert redacted(text.replace("SECRET", "p4ss%2F.w-rd")) == redacted(hidden) == hidden


@pytest.mark.parametrize(
    "row",
    [
        "http[url=http://localhost:9000],ann@shop.example,1",
        "http://localhost:9000,ann@shop.example,1",
        "https://shop.example,mailto:ann@shop.example,1",
    ],
)
def test_an_address_in_a_later_cell_makes_no_password_of_the_cells_before_it(row):
    assert redacted(row) == row


def test_a_database_that_cannot_be_opened_is_named_without_its_password(tmp_path):
    url = f"postgresql:///lab?host={tmp_path}&user=lab&password={KEY}"
    with poc.plugins.using([]), pytest.raises(poc.BadInput, match="Cannot open postgresql") as refused:
        create_app(Settings(database_url=url))
    assert KEY not in str(refused.value)


def test_a_plugin_that_fails_at_the_start_is_logged_without_its_key(tmp_path, monkeypatch, caplog):
    class Broken:
        @poc.hookimpl(optionalhook=True)
        def poc_routes(self):
            raise RuntimeError(f"{KEY} was refused")

    monkeypatch.setenv("ACME_API_KEY", KEY)
    with poc.plugins.using([], broken=Broken()):
        create_app(Settings(database_url=f"{tmp_path}/strategist.db")).services.database.close()
    assert "[secret] was refused" in caplog.text and KEY not in caplog.text


def test_what_an_engine_logs_in_a_comparison_holds_no_key(tmp_path, monkeypatch, capfd):
    (engine := tmp_path / "mine.py").write_text(
        "import logging, os\n"
        "class Mine:\n"
        "    async def produce(self, *prompt):\n"
        "        logging.getLogger('mine').warning('%s was refused', os.environ['ACME_API_KEY'])\n"
        "        return 'Hello there.', {}\n"
    )
    monkeypatch.setenv("ACME_API_KEY", KEY)
    order = {"simulator": "sales", "arms": ["mine"], "limit": 1, "options": {"max_turns": 1}}
    with app_client(tmp_path, arms={"mine": f"{engine}:Mine"}) as api:
        assert ended(api, start_comparison(api, **order))["status"] == "done"
    logged = capfd.readouterr().err
    assert "[secret] was refused" in logged and KEY not in logged


def test_a_key_never_reaches_a_reply_the_log_or_the_store(tmp_path, model_server):
    env = {"CUSTOM_API_KEY": KEY, "POC_API_TOKEN": "operator-0123456789"}
    with live_server(tmp_path, "--model", model_server.model, "--access-log", env=env) as server:
        server.http.headers.update(bearer(env["POC_API_TOKEN"]))
        model_server.queue(Fault(401, f"Incorrect key: {KEY}"))
        path = begin(server.http, "sales")
        ok(server.http.patch(f"{path}/players", json={"agent": "baseline"}))
        failed = server.http.post(f"{path}/step", json={"turns": 1})
        ok(server.http.post(f"{path}/step", json={"turns": 1}))
        shown = [
            server.http.get(p).text
            for p in ("/api/providers", f"{path}/export", f"/health?token={env['POC_API_TOKEN']}")
        ]
        server.stop()
    assert (failed.status_code, model_server.requests[0].key) == (502, KEY)
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("strategist.db*")).decode("latin-1")
    everything = "".join([failed.text, *shown, server.log, stored])
    assert not any(secret in everything for secret in env.values())
