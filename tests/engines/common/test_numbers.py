import math

import pytest
from eyecontact.engines.common.errors import DataFormatError
from eyecontact.engines.common.numbers import NumberKind, parse_number
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1.500", 1.5), ("1,5", 1.5), ("0,500", 0.5), ("12,500", 12.5), ("1\u00a0500", 1500), (" -2e3 ", -2000)],
)
def test_parse_number_accepts_unambiguous_coordinate(text, expected):
    assert parse_number(text, "x") == expected


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1,500", {}),
        ("-1,500", {}),
        ("1,500", {"allow_missing": True}),
        ("1.500", {"is_point_ambiguous": True}),
        ("123,500", {"kind": NumberKind.COUNT}),
    ],
)
def test_parse_number_rejects_possible_thousands_separator(text, options):
    with pytest.raises(DataFormatError, match="thousands or decimals"):
        parse_number(text, "x", **options)


def test_parse_number_reads_comma_in_decimal_kind_as_decimal_mark():
    assert parse_number("1,500", "time_s", NumberKind.DECIMAL) == 1.5


@pytest.mark.parametrize("text", ["", "NaN", "NA", "#N/A", "null"])
def test_parse_number_accepts_missing_value_only_if_allowed(text):
    assert math.isnan(parse_number(text, "x", allow_missing=True))
    with pytest.raises(DataFormatError, match="not a number"):
        parse_number(text, "x")


@pytest.mark.parametrize("text", ["inf", "1e999", "1,500.5", "1,500,000", "ten"])
def test_parse_number_rejects_invalid_text(text):
    with pytest.raises(DataFormatError, match=r"x is .* not a number"):
        parse_number(text, "x", allow_missing=True)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_parse_number_inverts_repr(value):
    assert parse_number(repr(value), "x") == value


@given(st.integers(-(10**9), 10**9))
def test_parse_number_never_misreads_grouped_count(count):
    try:
        value = parse_number(f"{count:,}", "frame", NumberKind.COUNT)
    except DataFormatError:
        assert abs(count) >= 1000
    else:
        assert value == count
