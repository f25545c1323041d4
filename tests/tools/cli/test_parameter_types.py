import click
import pytest
from eyecontact.tools.cli.parameter_types import ColorType, DurationType, NumberRange, PixelType, SizeType


@pytest.mark.parametrize(
    ("text", "expected_s"), [("90", 90), ("1.5s", 1.5), ("5M", 300), ("1h", 3600), ("1h 30 min", 5400), (".5h", 1800)]
)
def test_duration_type_converts_to_seconds(text, expected_s):
    assert DurationType(0).convert(text, None, None) == expected_s


@pytest.mark.parametrize(
    ("parameter_type", "text"),
    [
        (SizeType(int, 10, 100), "50"),
        (SizeType(int, 10, 100), "50x101"),
        (SizeType(float, 10, 100), "50xnan"),
        (PixelType(), "1,2,3"),
        (NumberRange(0, 1), "nan"),
        (ColorType(), "gray"),
    ],
)
def test_parameter_type_rejects_invalid_text(parameter_type, text):
    with pytest.raises(click.BadParameter):
        parameter_type.convert(text, None, None)
