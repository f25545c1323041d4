import itertools
from types import SimpleNamespace

import pytest


@pytest.fixture
def backbone(tmp_path):
    """Return the name of a tiny backbone, and the path of a file with random weights for it."""
    import timm
    import torch

    name = "test_resnet"
    weights_path = tmp_path / "weights.pt"
    torch.manual_seed(0)
    torch.save(timm.create_model(name).state_dict(), weights_path)
    return SimpleNamespace(name=name, weights_path=weights_path)


@pytest.fixture
def step_clock(monkeypatch):
    """Make each training step take one second on the loop's clock, so that results do not depend on the machine."""
    from eyecontact.tools.training import loop

    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    monkeypatch.setattr(loop, "CHECKPOINT_INTERVAL_RANGE_S", (600, 600))
