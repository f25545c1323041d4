import math

from eyecontact.engines.common.text_table import format_cells, format_table


def test_format_table_aligns_columns():
    assert format_table([["Label", "AP"], ["a", "0.500"]]) == "Label     AP\na      0.500"


def test_format_table_applies_min_widths():
    assert format_table([["a", "b"]], min_widths=(2, 3)) == "a     b"


def test_format_cells_marks_missing_values():
    assert format_cells(0.5, None, math.nan, decimals=2) == ["0.50", "-", "-"]
