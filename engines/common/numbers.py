"""Parse numbers as spreadsheets write them in any locale, and reject those that have two readings."""

import math
import re
from enum import Enum, auto
from typing import NamedTuple

from .errors import DataFormatError


class NumberKind(Enum):
    """The quantity that a number represents, which decides whether a comma in it could be a thousands separator."""

    COORDINATE = auto()  # below 10,000: 1,500 is ambiguous, and 12,500 is 12.5
    COUNT = auto()  # 1,500 to 999,500 are ambiguous
    DECIMAL = auto()  # a time or a fraction, which often has three decimals: 1,500 is 1.5


class Coordinate(NamedTuple):
    """A position along one axis of a screen, in pixels or as a percentage of that axis."""

    value: float
    is_percentage: bool = False

    def to_pixels(self, screen_length_px: float) -> float:
        """Return the position in pixels on an axis of `screen_length_px`."""
        return self.value * screen_length_px / 100 if self.is_percentage else self.value


class AmbiguousNumberError(DataFormatError):
    """The separator in a number could mark either thousands or decimals."""


_MISSING_VALUES = frozenset(("", "nan", "na", "n/a", "#n/a", "none", "null"))
_AMBIGUOUS_PATTERNS = {
    NumberKind.COORDINATE: re.compile(r"[-+]?[1-9][,.]\d{3}"),
    NumberKind.COUNT: re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}"),
}
_THOUSANDS_SPACE_PATTERN = re.compile(r"[\u00a0\u202f](?=\d{3})")


def parse_number(
    text: str,
    name: str,
    kind: NumberKind = NumberKind.COORDINATE,
    *,
    allow_missing: bool = False,
    is_point_ambiguous: bool = False,
) -> float:
    """Return the finite number in `text`, which may have a decimal comma and no-break spaces between thousands.

    Args:
        text: The cell or field to parse.
        name: The column or field name for error messages.
        kind: Selects the values that are rejected as ambiguous.
        allow_missing: Whether to return NaN for an empty cell or a marker such as `NA`.
        is_point_ambiguous: Whether a point could be a thousands separator too, as in a semicolon-delimited file.

    Raises:
        DataFormatError: `text` is ambiguous, or is not a finite number.
    """
    text = text.strip()
    if "," in text or is_point_ambiguous:
        pattern = _AMBIGUOUS_PATTERNS.get(kind)
        if pattern and pattern.fullmatch(text):
            raise AmbiguousNumberError(
                f"{name} is {text}, which could have thousands or decimals. Write it as a whole number"
            )
    normalized_text = text if text.isascii() else _THOUSANDS_SPACE_PATTERN.sub("", text)
    try:
        value = float(normalized_text.replace(",", "."))
    except ValueError:
        pass
    else:
        if math.isfinite(value) or (allow_missing and math.isnan(value)):
            return value
    if allow_missing and text.lower() in _MISSING_VALUES:
        return math.nan
    raise DataFormatError(f"{name} is {text[:30]!r}, which is not a number")
