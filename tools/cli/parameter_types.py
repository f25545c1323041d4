"""Click parameter types."""

import math
import re
from pathlib import Path
from typing import Any, override

import click

PATH = click.Path(path_type=Path)
EXISTING_PATH = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)

MAX_DURATION_S = 7 * 24 * 3600
_DECIMAL = r"([0-9]*\.?[0-9]+)"
_DURATION_PATTERN = re.compile(rf"(?:{_DECIMAL}h)?(?:{_DECIMAL}m(?:in)?)?(?:{_DECIMAL}s)?|{_DECIMAL}")
_SECONDS_PER_GROUP = (3600, 60, 1, 1)  # hours, minutes, seconds, and a number without a unit


class SizeType(click.ParamType):
    """A width and a height, such as 1280x720, each from `min_side` to `max_side`."""

    name = "WxH"

    def __init__(self, number_type: type[int] | type[float], min_side: int, max_side: int) -> None:
        self._number_type = number_type
        self.min_side = min_side
        self.max_side = max_side

    @override
    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    @override
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[Any, Any]:
        try:
            width, height = map(self._number_type, re.split("[xX\N{MULTIPLICATION SIGN}]", value))
        except ValueError:
            self.fail(f"{value!r} is not a width and a height, such as 1280x720.", param, ctx)
        if not all(self.min_side <= side <= self.max_side for side in (width, height)):
            self.fail(f"Each side must be from {self.min_side} to {self.max_side}; got {value}.", param, ctx)
        return width, height


class PixelType(click.ParamType):
    """A position in pixels, such as 960,540."""

    name = "X,Y"

    @override
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[float, float]:
        try:
            x, y = map(float, re.split("[,xX]", value))
        except ValueError:
            self.fail(f"{value!r} is not an x and a y, such as 960,540.", param, ctx)
        return x, y


class NumberRange(click.FloatRange):
    """A `FloatRange` that also rejects NaN, which passes every range check."""

    name = "number"

    @override
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


class DurationType(click.ParamType):
    """A duration such as 90, 5m or 1h30m, converted to seconds: from `min_duration_s` to a week."""

    name = "time"

    def __init__(self, min_duration_s: float) -> None:
        self._min_duration_s = min_duration_s

    @override
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).lower().replace(" ", "")
        match = _DURATION_PATTERN.fullmatch(text)
        if not text or not match:
            self.fail(f"{value!r} is not a time such as 90s, 5m or 1h30m.", param, ctx)
        components = zip(match.groups("0"), _SECONDS_PER_GROUP, strict=True)
        duration_s = sum(float(number) * unit_s for number, unit_s in components)
        if not self._min_duration_s <= duration_s <= MAX_DURATION_S:
            self.fail(f"It must be from {self._min_duration_s:g} seconds to a week; got {value}.", param, ctx)
        return duration_s


class ColorType(click.ParamType):
    """A hexadecimal RGB color, converted to the form #RRGGBB."""

    name = "RRGGBB"

    @override
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if not re.fullmatch("#?[0-9a-fA-F]{6}", value):
            self.fail(f"{value!r} is not a color such as 808080.", param, ctx)
        return f"#{value.removeprefix('#')}"


SCREEN_SIZE_PX = SizeType(int, 100, 50_000)
SCORE = NumberRange(0.001, 1)
