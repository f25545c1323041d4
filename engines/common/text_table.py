"""Plain-text tables with aligned columns."""

import math
from collections.abc import Sequence


def format_table(rows: Sequence[Sequence[str]], min_widths: Sequence[int] = ()) -> str:
    """Return `rows` with the first column left-aligned, the others right-aligned, and two spaces between columns.

    Args:
        rows: The cells of each row, including the header. All rows have the same length.
        min_widths: The minimum widths of the leading columns, in characters.
    """
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for column_index, min_width in enumerate(min_widths):
        widths[column_index] = max(widths[column_index], min_width)
    lines = (
        "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)]) for label, *cells in rows
    )
    return "\n".join(lines)


def format_cells(*values: float | None, decimals: int = 3) -> list[str]:
    """Return each of `values` with a fixed number of decimals, or "-" if it is None or NaN."""
    return ["-" if value is None or math.isnan(value) else f"{value:.{decimals}f}" for value in values]
