import pytest

import poc
from tests.core.reading import inn


@pytest.fixture(autouse=True)
def _with_the_inn_installed(tmp_path, monkeypatch, warm_python):
    inn.install(tmp_path, monkeypatch)
    with poc.plugins.using():
        yield
