"""Sample augmented batches for the face tracker on the training device. Each face comes in two consecutive views."""

import math

import numpy as np
import torch

from ....realtime.eyes.landmarks import FACE_POINTS, FACE_SIZE_WH
from ..data_loader import Batch
from ..gaze.patch_cache import Arrays
from ..tensor_augmentations import (
    Warp,
    degrade_images,
    perturb_images,
    sample_ellipse_distance,
    sample_mask,
    sample_textures,
    sample_uniform,
)
from .face_patches import PATCH_SIZE, SOURCE_FRACTIONS

_CROP_SIZE_PX = FACE_SIZE_WH[0]
_OTHER_SIDE = {"left": "right", "right": "left"}
_MIRRORED_POINT_INDICES = [
    FACE_POINTS.index("_".join(_OTHER_SIDE.get(word, word) for word in name.split("_"))) for name in FACE_POINTS
]
# Standard deviations of the crop's error while a face is tracked. They are several times as large for a face that was
# just detected, or that moves fast.
_SHIFT_STD_PX = 1.6
_SCALE_STD = 0.045
_ROLL_STD_RAD = math.radians(3.5)
_DETECTION_ERROR_FACTOR = 3.5


def _append_mirrored(patches: Arrays) -> Arrays:
    mirror = np.array([-1, 1], np.float32)
    mirrored = patches | {
        "patches": patches["patches"][:, :, ::-1],
        "points": patches["points"][:, _MIRRORED_POINT_INDICES] * mirror,
        "facing": patches["facing"] * mirror,
    }
    return {name: np.concatenate([column, mirrored[name]]) for name, column in patches.items()}


def _replicate_borders(images: torch.Tensor) -> torch.Tensor:
    """Replicate a row or column up to the border in some `images`, as a crop does beyond the edge of the frame."""
    positions = torch.arange(_CROP_SIZE_PX, device=images.device)
    for dim, axis_positions in ((2, positions[:, None]), (3, positions)):
        first, last = (sample_mask(images, 0.025) * sample_uniform(images, 5, 26) for _ in range(2))
        indices = axis_positions.clamp(first.long(), _CROP_SIZE_PX - 1 - last.long())
        images = images.gather(dim, indices.expand_as(images))
    return images


class FaceSampler:
    """A source of the face tracker's training batches, which holds all patches on the training device."""

    def __init__(self, patches: Arrays, is_selected: np.ndarray, device: torch.device, face_count: int) -> None:
        """Sample `face_count` patches per batch from the rows of `patches` for which `is_selected` is true."""
        patches = _append_mirrored({name: column[is_selected] for name, column in patches.items()})
        sources = patches["source"]
        probabilities = np.array(list(SOURCE_FRACTIONS.values()))[sources] / np.bincount(sources)[sources]
        margin = (PATCH_SIZE - _CROP_SIZE_PX) // 2
        is_background = sources == list(SOURCE_FRACTIONS).index("backgrounds")
        self._device = device
        self._face_count = face_count
        self._probabilities = torch.from_numpy(probabilities).float().to(device)
        self._patches = {name: torch.from_numpy(column).to(device) for name, column in patches.items()}
        self._textures = torch.from_numpy(patches["patches"][is_background, margin:-margin, margin:-margin]).to(device)

    def _sample_normal(self, std: float | torch.Tensor, *, per_view: bool = True) -> torch.Tensor:
        values = std * torch.randn(self._face_count, 2 if per_view else 1, device=self._device).clamp(-2.5, 2.5)
        return values.expand(-1, 2).reshape(-1, 1, 1)

    def _sample_warp(self) -> Warp:
        is_detection = torch.rand(self._face_count, 2, device=self._device) < 0.3
        factor = 1 + (_DETECTION_ERROR_FACTOR - 1) * is_detection
        return Warp(
            shift_x=self._sample_normal(_SHIFT_STD_PX * factor),
            shift_y=self._sample_normal(_SHIFT_STD_PX * factor),
            scale=self._sample_normal(_SCALE_STD * factor).exp(),
            roll_rad=self._sample_normal(_ROLL_STD_RAD * factor),
            aspect=self._sample_normal(0.04, per_view=False).exp(),
            shear=self._sample_normal(0.01, per_view=False),
            bend=self._sample_normal(0.0003, per_view=False),
        )

    def _occlude_faces(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return `images` with random occluders and uniform surrounds, and 1 for each image with an occluder."""
        is_occluded = sample_mask(images, 0.25)
        is_surrounded = sample_mask(images, 0.05)
        occluder_opacity = is_occluded * (sample_ellipse_distance(images, (35, 35), (5, 28)) / 2 + 0.5).clamp(0, 1)
        surround_opacity = is_surrounded * (0.5 - sample_ellipse_distance(images, (4, 4), (32, 50))).clamp(0, 1)
        images = torch.lerp(images, sample_textures(images, self._textures), occluder_opacity)
        images = torch.lerp(images, 255 * sample_uniform(images, 0, 1) ** 3, surround_opacity)
        return images, is_occluded.flatten()

    def sample_batch(self, _: np.random.Generator | None = None) -> Batch:
        """Return a batch, with the fields of its `Warp`. It uses PyTorch's random generator, not the argument."""
        indices = torch.multinomial(self._probabilities, self._face_count, replacement=True).repeat_interleave(2)
        batch = {name: column[indices] for name, column in self._patches.items()}
        warp = self._sample_warp()
        images, is_occluded = self._occlude_faces(warp.crop_patches(batch.pop("patches"), FACE_SIZE_WH)[:, None])
        images = _replicate_borders(images)
        images[::2] = perturb_images(images[::2])
        images[1::2] = degrade_images(images[1::2], max_blur_sigma_px=1.2, min_resolution=0.5)
        return batch | vars(warp) | {"pixels": images, "is_occluded": is_occluded}
