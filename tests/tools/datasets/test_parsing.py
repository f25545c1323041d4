from contextlib import suppress

import numpy as np
import pytest
from eyecontact.tools.datasets.parsing import get_list_field, parse_coordinates, parse_name
from hypothesis import given
from support.datasets import JSON_VALUES


@given(JSON_VALUES)
def test_value_parsers_raise_only_value_error(value):
    with suppress(ValueError):
        assert np.isfinite(parse_coordinates(value, -1)).all()
    with suppress(ValueError):
        assert parse_name(value)
    with suppress(ValueError):
        assert isinstance(get_list_field(value, "key"), list)


@pytest.mark.parametrize("values", [[1, None], [1, {}], [1, 10**400], [1, "x"], [1, [2, 3]], [1, 1e13], [1]])
def test_parse_coordinates_rejects_invalid_values(values):
    with pytest.raises(ValueError):
        parse_coordinates(values, 2)


def test_parse_name_normalizes_unicode_and_whitespace():
    assert parse_name(" cafe\u0301 \t table ") == "caf\u00e9 table"
