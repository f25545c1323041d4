"""The shipped networks in PyTorch, as a speed baseline. Random weights cost the same as trained ones."""

from functools import partial

import torch

from ...engines import Model
from ..training.detection.network import create_detector_net
from ..training.gaze.network import EyeNet
from ..training.recipes import dog_detector, dog_net, face_detector, face_tracker
from ..training.sets import hands, pith, pupil
from ..training.torch_engine import TorchEngine

NETWORK_FACTORIES = {
    "dog_detector": partial(dog_detector.create_network, pretrained=False),
    "dog_net": partial(dog_net.DogNet, pretrained=False),
    "eye_net": EyeNet,
    "face_detector": partial(face_detector.create_network, pretrained=False),
    "face_tracker": face_tracker.FaceTrackerNet,
    "hands": partial(create_detector_net, hands.CONFIG.backbone, 1, 0, None),
    "pith": partial(create_detector_net, pith.CONFIG.backbone, 4, 0, None),
    "pupil": partial(create_detector_net, pupil.CONFIG.backbone, 4, 0, None),
}


class PyTorchEngine(TorchEngine):
    """A shipped network on the GPU in eager mode, with the algorithms that cuDNN measures as fastest."""

    has_gpu = staticmethod(torch.cuda.is_available)

    def __init__(self, model: Model) -> None:
        torch.backends.cudnn.benchmark = True
        super().__init__(NETWORK_FACTORIES[model.directory.name]().eval().cuda(), model.load_card().input_shape)
