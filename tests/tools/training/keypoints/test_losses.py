import math

import pytest
from eyecontact.realtime.keypoints.heatmap_peaks import find_peaks
from eyecontact.tools.training.keypoints.config import LOSSES

torch = pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.keypoints.losses import LOSS_FUNCTIONS  # noqa: E402


@pytest.mark.parametrize("loss_name", LOSSES)
def test_loss_minimum_decodes_to_labels(loss_name):
    batch = {  # The keypoints are visible, not visible and unlabeled.
        "xy": torch.tensor([[[30.7, 21.2], [0, 0], [0, 0]]]),
        "visible": torch.tensor([[1.0, 0, 0]]),
        "labeled": torch.tensor([[1.0, 1, 0]]),
    }
    heatmaps = torch.full((1, 3, 12, 16), -4.0, requires_grad=True)
    optimizer = torch.optim.Adam([heatmaps], 0.1, eps=1e-12)
    for _ in range(300):
        optimizer.zero_grad()
        sum(LOSS_FUNCTIONS[loss_name](heatmaps, batch, 8).values()).backward()
        optimizer.step()
    xy, odds = find_peaks(heatmaps.detach().numpy()[0])
    assert math.dist(xy[0, 0], (30.7, 21.2)) < 0.3
    assert odds[0, 0] > 3
    assert odds[1].sum() < 0.3
    assert (heatmaps[0, 2] == -4).all()
