import pytest

from tests.live_server import app_client


@pytest.fixture
def api(tmp_path, examples, warm_python):
    with app_client(tmp_path) as client:
        yield client
