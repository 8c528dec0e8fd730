import pytest

import poc
from poc.settings import CoreSettings
from poc_server import Settings
from poc_trenches.live.feeds import operator_feeds
from poc_trenches.settings import TrenchesSettings


def test_variables_fill_the_settings_and_the_constructor_overrides_them(monkeypatch):
    monkeypatch.setenv("POC_MODELS", "openai/a, openai/b")
    monkeypatch.setenv("POC_ARMS", '{"mine": "random"}')
    monkeypatch.setenv("POC_API_TOKEN", " s3cret\n")
    settings = Settings.read()
    assert (settings.models, settings.arms) == (("openai/a", "openai/b"), {"mine": "random"})
    assert settings.api_token.get_secret_value() == "s3cret"
    assert Settings(models=()).models == ()


@pytest.mark.parametrize(
    ("value", "items"),
    [
        ('["a/b[x=1,y=2]", " c/d "]', ("a/b[x=1,y=2]", "c/d")),
        (' [\n"a/b"\n] ', ("a/b",)),
        ("[]", ()),
        ("a/b[x=1,y=2]; c/d", ("a/b[x=1,y=2]", "c/d")),
        ("[::1],[::2]", ("[::1]", "[::2]")),
        ("[ab]*.example", ("[ab]*.example",)),
        *[(wrong, None) for wrong in ("[a/b, c/d]", "['a/b']", '["a/b"', '["a",]', "[1]", "[http://a:1]")],
    ],
)
def test_every_list_is_read_as_json_or_as_plain_items(monkeypatch, value, items):
    for settings, field, name in [
        *[(Settings, field, f"POC_{field.upper()}") for field in ("models", "allowed_hosts", "cors_origins")],
        (CoreSettings, "plugins", "POC_PLUGINS"),
        (TrenchesSettings, "cors_allow_origins", "TRENCHES_CORS_ALLOW_ORIGINS"),
    ]:
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            if items is None:
                with pytest.raises(poc.BadInput, match=f"{name}: write the list as a,b or as JSON"):
                    settings.read()
            else:
                assert getattr(settings.read(), field) == items


@pytest.mark.parametrize("form", ['["{}", "{}"]', "{}, {}"])
def test_feeds_are_listed_either_way(monkeypatch, form):
    urls = ["http://127.0.0.1/a?tags=x,y", "http://127.0.0.1/b"]
    monkeypatch.setenv("TRENCHES_FEEDS", form.format(*urls))
    assert [str(feed.url) for feed in operator_feeds()] == urls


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
