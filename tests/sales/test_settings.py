"""The sales package's environment variables."""

import pytest

import poc
from poc_sales.settings import SalesSettings

SWITCHES = {
    "POC_HARD_CUSTOMER": "hard_customer",
    "POC_SIM_V2_REFERENCE": "reference",
    "POC_PLANNER_GATES": "planner_gates",
    "POC_USE_MYSQL": "use_mysql",
}


@pytest.mark.parametrize("variable", SWITCHES)
def test_a_mistyped_switch_is_an_error(monkeypatch, variable):
    monkeypatch.setenv(variable, "ture")
    with pytest.raises(poc.BadInput, match=f"{variable} must be on or off, not 'ture'"):
        poc.make("sales")


@pytest.mark.parametrize(("variable", "field"), SWITCHES.items())
def test_a_switch_takes_the_usual_spellings_and_blank_means_unset(monkeypatch, variable, field):
    default = SalesSettings.model_fields[field].default
    for value, spellings in ((True, "1,on, TRUE ,yes,y,t"), (False, "0,Off,false,no,n,f"), (default, ", ")):
        for spelling in spellings.split(","):
            monkeypatch.setenv(variable, spelling)
            assert getattr(SalesSettings.read(), field) is value


def test_the_gates_switch_keeps_its_spelling_for_results(monkeypatch):
    monkeypatch.setenv("POC_PLANNER_GATES", "0")
    assert SalesSettings.read().planner_gates_as_typed == "0"


def test_the_lightrag_key_is_read_but_not_printed(monkeypatch):
    monkeypatch.setenv("LIGHTRAG_API_KEY", " made-up-key ")
    assert SalesSettings.read().lightrag_key == "made-up-key"
    assert "made-up-key" not in repr(SalesSettings.read())
