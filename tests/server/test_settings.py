import pytest

import poc
from poc_server import Settings


def test_variables_fill_the_settings_and_the_constructor_overrides_them(monkeypatch):
    monkeypatch.setenv("POC_MODELS", "openai/a, openai/b")
    monkeypatch.setenv("POC_ARMS", '{"mine": "random"}')
    monkeypatch.setenv("POC_API_TOKEN", " s3cret\n")
    settings = Settings.read()
    assert (settings.models, settings.arms) == (("openai/a", "openai/b"), {"mine": "random"})
    assert settings.api_token.get_secret_value() == "s3cret"
    assert Settings(models=()).models == ()


@pytest.mark.parametrize(
    ("name", "value"),
    [("POC_NO_AUTH", "ture"), ("POC_PORT", "70000"), ("POC_ARMS", "{mine"), ("POC_API_TOKEN", "  ")],
)
def test_a_bad_variable_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(poc.BadInput, match=name):
        Settings.read()


def test_a_flag_overrides_its_variable(poc_cli, monkeypatch):
    seen = []
    monkeypatch.setattr("poc_server.web.serving.run", lambda access_log: seen.append(Settings.read()))
    monkeypatch.setenv("POC_PORT", "not a port")
    monkeypatch.setenv("POC_WORKERS", "3")
    monkeypatch.setenv("POC_NO_AUTH", "off")
    assert poc_cli("serve", "--port", "0", "--no-auth").code == 0
    assert (seen[0].host, seen[0].port, seen[0].workers, seen[0].no_auth) == ("127.0.0.1", 0, 3, True)
