import asyncio

import pytest

from poc.reading import ReaderSpec, register_reader


@pytest.fixture(autouse=True)
def no_default_feeds(fresh_settings, monkeypatch):
    monkeypatch.setenv("TRENCHES_DISABLE_RSS", "1")


@pytest.fixture
def api(shared_api):
    return shared_api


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
