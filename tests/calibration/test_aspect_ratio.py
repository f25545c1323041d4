import pytest
from eyecontact.calibration.aspect_ratio import has_same_aspect_ratio
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("size_wh", "expected"),
    [((1920, 1080), True), ((1366, 768), True), ((1304, 720), True), ((1307, 720), False), ((720, 1280), False)],
)
def test_has_same_aspect_ratio_allows_two_percent(size_wh, expected):
    assert has_same_aspect_ratio(size_wh, (1280, 720)) is expected


@given(st.integers(1, 10_000), st.integers(1, 10_000), st.floats(0.01, 100))
def test_has_same_aspect_ratio_is_scale_invariant(width, height, scale):
    assert has_same_aspect_ratio((width * scale, height * scale), (width, height))


@pytest.mark.parametrize("size_wh", [(1000, 980), (980, 1000)])
def test_has_same_aspect_ratio_includes_limit_in_both_directions(size_wh):
    assert has_same_aspect_ratio(size_wh, (500, 500))
