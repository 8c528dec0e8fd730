import pytest

from tests.live_server import app_client


@pytest.fixture(autouse=True)
def comparisons_start_quickly(warm_python):
    """Every comparison's process is forked, and so skips its imports."""


@pytest.fixture
def api(tmp_path, examples):
    with app_client(tmp_path) as client:
        yield client
