import json

import pytest

from poc.scenario_source import ScenarioSource, get_scenario_source, set_scenario_source
from poc_sales.sources import JsonScenarioSource, MySqlScenarioSource, load_scenarios

ROWS = [
    {
        "opp_id": "a",
        "tenant": "Gym",
        "attributes": {"tone": "Casual"},
        "anchors": {"max_discount_pct_internal": 5},
        "seed_messages": [{"direction": "outbound", "text": "It’s $40."}],
        "real_outcome": "won",
    },
    {"opp_id": 7, "tenant": "Shop", "attributes": None, "anchors": "None", "seed_messages": None},
]


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "benchmark" / "v1_scenarios.json"
    path.parent.mkdir()
    path.write_text(json.dumps(ROWS))
    return path


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"scenarios": ROWS}),
        json.dumps({"rows": ROWS}, indent=2),
        "\ufeff" + "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
    ],
)
def test_every_layout_gives_the_same_scenarios(file, text):
    file.write_text(text, encoding="utf-8")
    assert load_scenarios(str(file)) == ROWS


def test_source_outranks_path_which_outranks_the_active_source(file):
    bundled = JsonScenarioSource()
    assert len(load_scenarios()) == len(load_scenarios(file, source=bundled)) == 112
    set_scenario_source(JsonScenarioSource(file))
    assert load_scenarios() == ROWS
    assert len(load_scenarios(bundled.path)) == 112


def test_the_data_root_replaces_the_bundled_file(file, monkeypatch):
    monkeypatch.setenv("POC_DATA_ROOT", str(file.parents[1]))
    assert load_scenarios() == ROWS
    file.unlink()
    with pytest.raises(FileNotFoundError, match="v1_scenarios"):
        load_scenarios()


@pytest.mark.parametrize(("setting", "kind"), [("1", MySqlScenarioSource), ("0", JsonScenarioSource)])
def test_the_environment_selects_the_source(monkeypatch, setting, kind):
    monkeypatch.setenv("POC_USE_MYSQL", setting)
    source = get_scenario_source()
    assert isinstance(source, kind)
    assert isinstance(source, ScenarioSource)


def test_an_opportunity_is_served_without_its_outcome(file):
    source, anchors = JsonScenarioSource(file), ROWS[0]["anchors"]
    meta = {"id": "a", "company": "Gym", "tone": "Casual", "anchors": anchors, "_anchors": anchors}
    assert source.fetch_opp_meta("a") == meta
    assert source.fetch_anchors("a") == anchors
    assert source.fetch_messages("a") == ROWS[0]["seed_messages"]
    assert "5%" in source.fetch_business_rules("Gym")


def test_misses_and_blanks_are_empty(file):
    source = JsonScenarioSource(file)
    assert (source.fetch_opp_meta("b"), source.fetch_business_rules("Bank")) == (None, "")
    assert source.fetch_opp_meta("7") == {"id": 7, "company": "Shop"}
    for opp_id in ("b", "7"):
        assert (source.fetch_messages(opp_id), source.fetch_anchors(opp_id)) == ([], {})


def test_changing_a_result_does_not_change_the_source(file):
    source = JsonScenarioSource(file)
    source.fetch_messages("a")[0]["text"] = "changed"
    source.load_scenarios()[0]["seed_messages"].clear()
    assert source.fetch_messages("a") == ROWS[0]["seed_messages"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"tenant": None}, "tenant"),
        ({"seed_messages": [{"direction": "sideways", "text": ""}]}, "seed_messages.0.direction"),
        ({"anchors": {"current_quoted_price_usd": "lots"}}, "current_quoted_price_usd"),
    ],
)
def test_a_bad_record_is_named_with_its_field(file, change, field):
    file.write_text(json.dumps([ROWS[0], ROWS[1] | change]))
    with pytest.raises(ValueError, match=rf"v1_scenarios.json, record 2 \('7'\).*{field}"):
        load_scenarios(file)


def test_real_chats_load_as_they_are_written(shared_data):
    path = shared_data / "sales-sample/scenarios.json"
    assert load_scenarios(path) == json.loads(path.read_text("utf-8"))


def test_a_mistyped_switch_does_not_silently_pick_the_file(monkeypatch):
    monkeypatch.setenv("POC_USE_MYSQL", "ture")
    with pytest.raises(ValueError, match="POC_USE_MYSQL must be on or off"):
        get_scenario_source()
