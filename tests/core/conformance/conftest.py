import pytest


@pytest.fixture(autouse=True)
def _checks_are_forked(warm_python):
    return
