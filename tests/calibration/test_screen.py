import pytest
from eyecontact.calibration import Screen


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"size_px": (99, 900)}, r"size_px .* 100 to 50000; got \(99, 900\)"),
        ({"size_mm": (344,)}, r"size_mm .* 50 to 10000; got \(344,\)"),
        ({"distance_mm": 5}, "distance_mm .* 50 to 10000; got 5"),
    ],
)
def test_screen_error_names_parameter_range_and_value(arguments, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        Screen(**{"size_px": (1600, 900)} | arguments)
