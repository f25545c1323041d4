import math

import numpy as np
from eyecontact.realtime.keypoints.heatmap_peaks import HEATMAP_STRIDE, find_peaks
from hypothesis import given
from hypothesis import strategies as st


@given(st.floats(12, 100), st.floats(12, 70))
def test_find_peaks_locates_single_peak_with_subpixel_accuracy(x, y):
    cell_y, cell_x = (np.mgrid[:22, :30] + 0.5) * HEATMAP_STRIDE - 0.5
    heatmap = 5 - ((cell_x - x) ** 2 + (cell_y - y) ** 2) / 32
    peaks = find_peaks(heatmap[None].astype(np.float32))
    assert math.dist(peaks.xy[0, 0], (x, y)) < 0.05
    assert peaks.odds[0, 0] > 100
    assert peaks.odds[0, 1] < 0.1
