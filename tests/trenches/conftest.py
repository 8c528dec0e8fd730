import asyncio
from contextlib import ExitStack
from functools import cache

import pytest

from poc.reading import ReaderSpec, register_reader
from tests.live_server import app_client


@pytest.fixture(autouse=True)
def no_default_feeds(fresh_settings, monkeypatch):
    monkeypatch.setenv("TRENCHES_DISABLE_RSS", "1")


@pytest.fixture(scope="module")
def module_api(tmp_path_factory):
    """Starts one server for the module. It is called from a test, whose settings are clean by then."""
    with ExitStack() as stack:
        yield cache(lambda: stack.enter_context(app_client(tmp_path_factory.mktemp("server"))))


@pytest.fixture
def api(module_api):
    """A client of a server that may hold the games of the module's other tests."""
    module_api().cookies.clear()
    return module_api()


class ScriptedReader:
    """Answers with the label that the headline spells out, as in "raises market", or else with the last."""

    def __init__(self):
        self.asked, self.broken = [], False

    async def read(self, texts, question):
        await asyncio.sleep(0)
        if self.broken:
            raise OSError("out of order")
        self.asked += [(question.id, text) for text in texts]
        last = list(question.labels)[-1]
        return [
            {next((word for word in text.split() if word in question.labels), last): 0.6} for text in texts
        ]


@pytest.fixture(scope="module")
def module_reader():
    """One for the module, since its server keeps the first that it loads."""
    return ScriptedReader()


@pytest.fixture
def scripted(module_reader):
    reader = module_reader
    reader.asked, reader.broken = [], False
    register_reader(ReaderSpec("scripted", lambda: reader, simulators=["trenches"]), replace=True)
    return reader
