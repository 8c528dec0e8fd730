import pytest
from pydantic import Field

import poc
from poc.settings import EnvSettings


class Example(EnvSettings):
    fast: bool = False
    size: int = Field(3, alias="EXAMPLE_SIZE")
    table: dict[str, int] = {}


def test_a_changed_variable_is_read_again_and_a_blank_one_is_unset(monkeypatch):
    monkeypatch.setenv("POC_FAST", " On ")
    monkeypatch.setenv("EXAMPLE_SIZE", "5")
    assert (Example.read().fast, Example.read().size) == (True, 5)
    monkeypatch.setenv("POC_FAST", "  ")
    assert not Example.read().fast


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("POC_FAST", "ture", "POC_FAST must be on or off, not 'ture'"),
        ("EXAMPLE_SIZE", "big", "EXAMPLE_SIZE: Input should be a valid integer"),
        ("POC_TABLE", "{a: 1}", "POC_TABLE must be valid JSON"),
    ],
)
def test_a_mistyped_value_is_an_error_that_names_its_variable(monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    with pytest.raises(poc.BadInput, match=message):
        Example.read()
