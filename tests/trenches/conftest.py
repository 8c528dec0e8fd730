import asyncio

import pytest

from poc.reading import ReaderSpec, register_reader
from tests.live_server import app_client


@pytest.fixture(autouse=True)
def no_default_feeds(fresh_settings, monkeypatch):
    monkeypatch.setenv("TRENCHES_DISABLE_RSS", "1")


@pytest.fixture
def api(tmp_path):
    with app_client(tmp_path) as client:
        yield client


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


@pytest.fixture
def scripted():
    reader = ScriptedReader()
    register_reader(ReaderSpec("scripted", lambda: reader, simulators=["trenches"]), replace=True)
    return reader
