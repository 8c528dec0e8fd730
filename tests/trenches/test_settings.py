import pytest

import poc
from poc_trenches.http.app import routes
from poc_trenches.live.bindings import binding_for
from poc_trenches.live.feeds import operator_feeds


@pytest.fixture
def setenv(monkeypatch):
    def setenv(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"TRENCHES_{name}", value)

    return setenv


@pytest.fixture
def custom_model(setenv, model_server):
    setenv(MODEL_PROVIDER="Custom", MODEL_NAME="shared", MODEL_BASE_URL=model_server.base_url)


@pytest.mark.parametrize(
    "switch",
    [
        "DISABLE_RSS",
        "OPENENV_OPERATOR",
        "CORS_ALLOW_CREDENTIALS",
        "MODEL_SUPPORTS_TOOL_CALLS",
        "MODEL_SUPPORTS_STRUCTURED_OUTPUT",
    ],
)
def test_a_mistyped_switch_is_an_error_when_the_routes_are_built(setenv, switch):
    setenv(**{switch: "ture"})
    with pytest.raises(poc.BadInput, match=f"TRENCHES_{switch} must be on or off, not 'ture'"):
        routes()


@pytest.mark.parametrize(("on", "off"), [("1", "0"), ("True", "FALSE"), ("yes", "no"), (" on ", " off ")])
def test_every_spelling_of_a_switch_is_accepted(setenv, custom_model, on, off):
    setenv(DISABLE_RSS=on, MODEL_SUPPORTS_TOOL_CALLS=off, MODEL_SUPPORTS_TOOL_CALLS_IRAN=on)
    assert operator_feeds() == ()
    assert (binding_for("us").tool_calls, binding_for("iran").tool_calls) == (False, True)


def test_an_entitys_own_variable_overrides_the_shared_one(setenv, custom_model):
    setenv(MODEL_NAME_IRAN="own", MODEL_PROVIDER_GULF="none")
    assert [binding_for(seat).model_name for seat in ("us", "iran", "gulf")] == ["shared", "own", ""]


@pytest.mark.parametrize(
    ("variable", "value", "problem"),
    [
        ("MODEL_SUPPORTS_TOOL_CALLS_IRAN", "ture", "TOOL_CALLS_IRAN must be on or off"),
        ("MODEL_PROVIDER_IRAN", "opnai", "Did you mean 'openai'"),
        ("MODEL_PROVIDER_IRAN", "custom/shared", "must be a provider"),
    ],
)
def test_a_mistake_in_an_entitys_variable_is_reported_for_it(setenv, custom_model, variable, value, problem):
    setenv(**{variable: value})
    assert problem in binding_for("iran").problem
    assert (binding_for("iran").ready, binding_for("us").ready) == (False, True)


def test_cors_variables_replace_the_servers_rules(setenv):
    assert routes().cors is None
    setenv(CORS_ALLOW_ORIGINS="https://a.example/, https://b.example", CORS_ALLOW_CREDENTIALS="off")
    cors = routes().cors
    assert cors.origins == ("https://a.example", "https://b.example")
    assert (cors.origin_regex, cors.credentials) == (None, False)
    setenv(CORS_ALLOW_ORIGIN_REGEX="(")
    with pytest.raises(poc.BadInput, match=r"TRENCHES_CORS_ALLOW_ORIGIN_REGEX.*regular expression"):
        routes()
