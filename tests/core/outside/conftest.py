import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr("poc.providers.retries.FIRST_WAIT_S", 0.001)
