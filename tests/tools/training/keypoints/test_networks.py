import pytest
from eyecontact.tools.training.keypoints.config import ARCHITECTURES

torch = pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.keypoints.networks import create_network  # noqa: E402


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_create_network_returns_heatmaps_from_pretrained_backbone(backbone, architecture):
    network = create_network(architecture, backbone.name, 3, backbone.weights_path).eval()
    assert network(torch.rand(1, 3, 96, 128))[0].shape == (1, 3, 24, 32)
    saved_kernel = torch.load(backbone.weights_path)["layer1.0.conv1.weight"]
    assert any(torch.equal(saved_kernel, parameter) for parameter in network.parameters())
