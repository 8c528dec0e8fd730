import pytest

from tests.live_server import app_client


@pytest.fixture(autouse=True)
def no_default_feeds(fresh_settings, monkeypatch):
    monkeypatch.setenv("TRENCHES_DISABLE_RSS", "1")


@pytest.fixture
def api(tmp_path):
    with app_client(tmp_path) as client:
        yield client
