import pytest

pytest.importorskip("torch", reason="needs the train extra")

import torch
from eyecontact.tools.training.gaze.occlusion import occlude_eyes
from support.synthetic_training_data import EYE_TEXTURES


def test_occlude_eyes_reports_hidden_fraction_of_iris_pixels():
    torch.manual_seed(0)
    images = torch.full((600, 2, 40, 64), 100.0)
    occluded, hidden_fraction = occlude_eyes(images, torch.zeros(600, 2, 2), torch.from_numpy(EYE_TEXTURES))
    is_changed = (occluded[..., 16:24, 28:36] != 100).flatten(2).any(-1)
    assert (hidden_fraction > 0.6).sum() > 20
    assert is_changed[hidden_fraction > 0.6].all()
    assert (hidden_fraction[~is_changed] < 0.6).all()
