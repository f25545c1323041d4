import pytest

pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.recipes.dog_net import DogNet, compute_losses
from support.synthetic_training_data import sample_dog_net_batch


def test_compute_losses_runs_on_device_of_batch():
    """Like a GPU, the meta device rejects an operand that is on the CPU."""
    batch = sample_dog_net_batch(2)
    outputs = DogNet(pretrained=False).train()(batch["pixels"])
    meta_outputs = tuple(output.to("meta") for output in outputs)
    losses = compute_losses(meta_outputs, {key: tensor.to("meta") for key, tensor in batch.items()})
    assert {loss.device.type for loss in losses.values()} == {"meta"}
