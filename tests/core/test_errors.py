from typing import Annotated

import pytest
from pydantic import Field, TypeAdapter, ValidationError

from poc.errors import describe_invalid


@pytest.mark.parametrize(("given", "cause"), [([1, "x"], "valid integer"), ([1], "at least 2")])
def test_a_wrong_item_is_not_also_blamed_on_the_length_of_its_list(given, cause):
    with pytest.raises(ValidationError) as raised:
        TypeAdapter(Annotated[tuple[int, ...], Field(min_length=2)]).validate_python(given)
    assert cause in describe_invalid(raised.value) and ";" not in describe_invalid(raised.value)
