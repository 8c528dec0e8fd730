import copy
import datetime
import itertools
import json
import math
from pathlib import Path

import httpx2
import pytest

import poc
from poc.conformance import check, engines, providers, sources
from poc.conformance.checks import CheckOptions, name_of
from poc.conformance.resolve import checklists_for
from poc.providers import Completion, ProviderError, ProviderSpec
from poc.providers.models import PROVIDER_CATALOG

SCENARIOS = json.loads((Path(__file__).parents[3] / "benchmarks/_template/scenarios.json").read_bytes())
COUNTER = itertools.count()


class LateSet:
    asked = 0

    async def produce(self, opp_meta, dialog_history, business_rules=""):
        self.asked += 1
        return "What matters most to you?", {"seen": {1}} if self.asked > 1 else {}


def engine(reply):
    async def produce(opp_meta, dialog_history, business_rules=""):
        return reply()

    return produce


class Forgetful(LateSet):
    def get_state(self):
        return self.asked

    def set_state(self, state):
        pass


class TwoArguments:
    async def produce(self, opp_meta, dialog_history):
        return "Hello", {}


class Hashing:
    async def produce(self, opp_meta, dialog_history, business_rules=""):
        return f"Your reference is {hash('reference')}.", {}


def picky(tone):
    return {"warm": Hashing}[tone]()


class Source:
    def load_scenarios(self):
        return copy.deepcopy(SCENARIOS)

    def fetch_opp_meta(self, opp_id):
        return {"id": opp_id} if opp_id == "member-1" else None

    def fetch_messages(self, opp_id):
        return []

    def fetch_business_rules(self, company):
        return ""

    def fetch_anchors(self, opp_id, opp_meta=None):
        return {}


class HashedIds(Source):
    def load_scenarios(self):
        return [SCENARIOS[0] | {"scenario_id": str(hash("id"))}]


def source(**changes):
    return type("Faulty", (Source,), changes)


def loading(**fields):
    return source(load_scenarios=lambda self: [copy.deepcopy(SCENARIOS[0]) | fields])


def provider(answer, **declared):
    class Faulty:
        def __init__(self, endpoint):
            self.url = endpoint.base_url

        async def chat(self, request):
            return await answer(self.url)

    return ProviderSpec("faulty", Faulty, **declared)


async def lets_errors_through(url):
    async with httpx2.AsyncClient(trust_env=False) as client:
        await client.post(url)


def answering(value):
    async def answer(url):
        return value

    return answer


TONE = poc.ParamSpec("tone", "Tone", default="warm", choices=("warm", "cold"))
FAULTS = [
    ("engine", TwoArguments, "builds", "business_rules"),
    ("engine", poc.EngineSpec("x", "X", factory=lambda: 1 / 0), "builds", "ZeroDivisionError"),
    ("engine", engine(lambda: "Hello"), "reply", "(text, meta)"),
    ("engine", engine(lambda: {}["price"]), "reply", "test_plugin_checks.py:"),
    ("engine", engine(lambda: (" ", {})), "plays", "not a legal move in sales"),
    ("engine", engine(lambda: ("Hello", {"score": math.nan})), "meta-is-json", "JSON values"),
    ("engine", lambda messages: 7, "two-turns", "Return text"),
    ("engine", Forgetful, "saved-state", "does not return what set_state() was given"),
    ("engine", LateSet, "meta-is-json", "JSON values"),
    ("engine", poc.EngineSpec("x", "X", params=(TONE,), factory=picky), "parameters", "tone=cold"),
    ("engine", engine(lambda: (f"Call {next(COUNTER)}.", {})), "same-seed", "a global"),
    ("engine", Hashing, "same-seed-across-processes", "hash()"),
    ("source", source(fetch_anchors=None), "builds", "lacks fetch_anchors"),
    ("source", source(load_scenarios=lambda self: iter(SCENARIOS)), "loads", "Return a list"),
    ("source", loading(day=datetime.date(2026, 1, 1)), "loads", "convert dates"),
    ("source", loading(seed_messages="Hello"), "scenarios", "seed_messages"),
    ("source", source(load_scenarios=lambda self: [{"n": next(COUNTER)}]), "same-scenarios", "[0].n"),
    ("source", source(load_scenarios=lambda self: list(SCENARIOS)), "same-scenarios", "Return copies"),
    ("source", HashedIds, "same-scenarios-across-processes", "scenario_id"),
    ("source", source(fetch_opp_meta=lambda self, id: None), "lookups", "'member-1'"),
    ("source", source(fetch_messages=lambda self, id: {"member-1": []}[id]), "lookups", "Return []"),
    ("provider", ProviderSpec("faulty", lambda endpoint: object()), "builds", "async def chat"),
    ("provider", provider(lets_errors_through, needs_url=True), "unreachable-server", "Raise ProviderError"),
    ("provider", provider(answering(Completion("Sorry")), needs_url=True), "unreachable-server", "stand-in"),
    ("provider", provider(answering("Hello")), "completion", "Completion(text)"),
    ("provider", provider(answering(Completion("Hi", input_tokens="7"))), "completion", "whole number"),
    ("provider", provider(answering(Completion("Four."))), "schema", "request.schema"),
]


@pytest.mark.parametrize(("kind", "item", "name", "words"), FAULTS, ids=[f"{f[0]} {f[2]}" for f in FAULTS])
def test_a_fault_fails_its_check_which_names_the_cause(kind, item, name, words):
    if kind == "provider":
        PROVIDER_CATALOG.register(item)
    (subject,) = checklists_for(item, CheckOptions(model="any" if kind == "provider" else None))
    finding = subject.run(next(one for one in subject.checks if name_of(one) == name))
    assert (finding.kind, finding.status) == (kind, "failed")
    assert words in finding.message


def test_every_check_has_a_fault_that_it_catches():
    modules = {"engine": engines, "source": sources, "provider": providers}
    checks = {(kind, name_of(one)) for kind, m in modules.items() for one in (*m.GATES, *m.CHECKS)}
    assert checks == {(kind, name) for kind, _, name, _ in FAULTS}


def test_a_sound_source_passes():
    assert {finding.status for finding in check(Source)} == {"passed"}


def test_an_engine_that_asks_a_model_need_not_repeat_itself(model_server):
    model_server.respond_with(lambda request: f"Goodbye, caller {next(COUNTER)}. I cannot help you.")
    findings = check("llm", model=model_server.model, max_turns=2)
    assert {f.check for f in findings if f.status != "passed"} == {"same-seed", "same-seed-across-processes"}
    assert "failed" not in {finding.status for finding in findings}


def test_a_provider_calls_no_model_until_one_is_named(model_server):
    name = model_server.model.partition("/")[0]
    assert [finding.status for finding in check(name)] == ["passed", "passed", "skipped", "skipped"]
    assert not model_server.requests
    assert {finding.status for finding in check(model_server.model)} == {"passed"}
    assert len(model_server.requests) == 2


def test_a_provider_that_reports_its_fault_passes():
    async def refuses(url):
        raise ProviderError("connection")

    assert "failed" not in {finding.status for finding in check(provider(refuses, needs_url=True))}
