from eyecontact.tools.training.input_size import BACKBONE_STRIDE, round_to_stride
from hypothesis import given
from hypothesis import strategies as st


@given(st.floats(64, 4096))
def test_round_to_stride_returns_nearest_multiple(side_px):
    rounded_px = round_to_stride(side_px)
    assert rounded_px % BACKBONE_STRIDE == 0
    assert abs(rounded_px - side_px) <= BACKBONE_STRIDE / 2


def test_round_to_stride_has_minimum_of_two_strides():
    assert round_to_stride(1) == 2 * BACKBONE_STRIDE
