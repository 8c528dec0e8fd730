import sys

import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Loading `file.py:Name` adds its folder to the path, and later imports would search them all.
    monkeypatch.setattr(sys, "path", [*sys.path])


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr("poc.providers.retries.FIRST_WAIT_S", 0.001)
