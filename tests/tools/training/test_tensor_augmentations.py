import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("torch", reason="needs the train extra")

import torch
from eyecontact.tools.training.tensor_augmentations import Warp


def create_warp(unit_parameters):
    shift_x, shift_y, scale, roll, aspect, shear, bend = torch.tensor(unit_parameters).view(7, 1, 1, 1)
    return Warp(4 * shift_x, 4 * shift_y, 1 + scale / 8, roll / 5, 1 + aspect / 10, shear / 10, bend / 400)


WARPS = st.tuples(*[st.floats(-1, 1)] * 7).map(create_warp)


@given(WARPS, st.floats(-12, 12), st.floats(-8, 8))
def test_warp_moves_labels_with_pixels(warp, x, y):
    patch_x = torch.arange(96) - 47.5
    patch_y = torch.arange(72)[:, None] - 35.5
    patch = torch.exp(-((patch_x - x) ** 2 + (patch_y - y) ** 2) / 4)
    crop = warp.crop_patches(patch[None], (64, 40))[0]
    moments = torch.stack([crop.sum(0) @ (torch.arange(64) - 31.5), crop.sum(1) @ (torch.arange(40) - 19.5)])
    expected = warp.map_to_crop(torch.tensor([[[x, y]]]))
    np.testing.assert_allclose(moments / crop.sum(), expected[0, 0], atol=0.1)


@given(WARPS, st.floats(-12, 12), st.floats(-8, 8))
def test_warp_map_to_patch_inverts_map_to_crop(warp, x, y):
    crop_points = warp.map_to_crop(torch.tensor([[[x, y]]]))
    np.testing.assert_allclose(warp.map_to_patch(crop_points)[0, 0], (x, y), atol=1e-4)
