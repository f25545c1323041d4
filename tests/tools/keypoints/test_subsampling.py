import numpy as np
from eyecontact.tools.keypoints.subsampling import subsample_evenly
from hypothesis import given
from hypothesis import strategies as st


@given(st.integers(0, 3000), st.integers(2, 50))
def test_subsample_evenly_returns_bounded_count_at_constant_stride(item_count, max_count):
    samples = subsample_evenly(range(item_count), max_count, int)
    assert min(item_count, max_count // 2) <= len(samples) <= max_count
    assert len(set(np.diff(samples))) <= 1
