"""Everything that ships passes the kit that third parties get."""

import pytest

from poc import all_engine_specs, plugins
from poc.conformance import check, suite
from poc.inventory import inventory
from poc.providers.models import all_providers
from tests.golden.playthroughs import BUNDLED
from tests.sales.test_mysql_source import admin, options  # noqa: F401 - fixtures

pytestmark = pytest.mark.usefixtures("warm_python")

with plugins.using(BUNDLED):
    OFFERED = inventory()["plugins"]
    OWN_ENGINES = [spec.id for spec in all_engine_specs() if spec.id not in ("llm", "chat", "http")]
    PROVIDERS = [spec.id for spec in all_providers()]

test_sales, test_boardsim, test_trenches = map(suite, BUNDLED)


def offered(kind):
    return {id for plugin in OFFERED for id in plugin[kind]}


def unpassed(*arguments, **settings):
    return {f.check: f.message for f in check(*arguments, **settings) if f.status != "passed"}


def test_no_bundled_simulator_or_source_is_left_out():
    assert (offered("simulators"), offered("sources")) == (set(BUNDLED), {"json", "mysql"})


@pytest.mark.parametrize("name", [*OWN_ENGINES, *sorted(offered("packs") - set(BUNDLED)), "json"])
def test_engines_packs_and_the_json_source(name):
    assert unpassed(name) == {}


def test_the_mysql_source(options, monkeypatch):  # noqa: F811
    monkeypatch.setenv("POC_MY_CNF", str(options))
    assert unpassed("mysql") == {}


def test_the_llm_engine(model_server):
    assert unpassed("llm", model=model_server.model).keys() == {"same-seed", "same-seed-across-processes"}


@pytest.mark.parametrize("name", PROVIDERS)
def test_providers(name):
    assert unpassed(name).keys() == {"completion", "schema"}
