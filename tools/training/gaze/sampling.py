"""Sample augmented batches of eye pairs on the training device.

A batch holds series of `_FRAME_COUNT` frames of one person, and each frame in two views: one that is only
cropped and exposed differently, and one that is also occluded and degraded. Its labels have the shape
(series, frames, views, eyes, ...).
"""

import math

import numpy as np
import torch

from ....realtime.eyes.landmarks import EYE_SIZE_WH
from ..data_loader import Batch
from ..tensor_augmentations import Warp, degrade_images, perturb_images
from .occlusion import occlude_eyes
from .pairs import DATASETS
from .patch_cache import Arrays

_FRAME_COUNT = 4
_VIEW_COUNT = 2
_DATASET_FRACTIONS = {
    "mpii": 0.52,
    "redrawn": 0.17,
    "columbia": 0.09,
    "unity": 0.04,
    "simulated": 0.06,
    "dots": 0.02,
    "photos": 0.04,
    "blink": 0.025,
    "lowered": 0.035,
}
_SHIFT_STD_PX = 1.8
_SCALE_STD = 0.04
_ROLL_STD_RAD = math.radians(2.5)
_SHAPE_STD = 0.035
_MAX_BLUR_SIGMA_PX = 2.2
_MIN_RESOLUTION = 0.5
_FACING_BIAS_STD = 0.05
_FACING_NOISE_STD = 0.02
# Between these occluded fractions of the iris, an eye is labeled neither visible nor hidden.
_MAX_VISIBLE_OCCLUSION = 0.3
_MIN_HIDDEN_OCCLUSION = 0.6


class PairSampler:
    """A source of the eye net's training batches, which holds all pairs on the training device."""

    def __init__(
        self, pairs: Arrays, is_selected: np.ndarray, textures: np.ndarray, device: torch.device, series_count: int
    ) -> None:
        """Sample `series_count` series per batch from the rows of `pairs` for which `is_selected` is true."""
        self._device = device
        self._shape = (series_count, _FRAME_COUNT, _VIEW_COUNT, 2)
        self._pairs = {name: torch.from_numpy(column).to(device) for name, column in pairs.items()}
        self._textures = torch.from_numpy(textures).to(device)

        indices = np.flatnonzero(is_selected)
        indices = indices[np.argsort(pairs["series"][indices], kind="stable")]
        _, starts, lengths = np.unique(pairs["series"][indices], return_index=True, return_counts=True)
        datasets = pairs["dataset"][indices[starts]]
        fractions = np.array([_DATASET_FRACTIONS[name] for name in DATASETS])
        self._indices = torch.from_numpy(indices).to(device)
        self._starts = torch.from_numpy(starts).to(device)
        self._lengths = torch.from_numpy(lengths).to(device)
        cumulative_weights = np.cumsum(fractions[datasets] / np.bincount(datasets)[datasets])
        self._cumulative_probabilities = (
            torch.from_numpy(cumulative_weights / cumulative_weights[-1]).float().to(device)
        )
        self._mirror = torch.tensor([1.0, -1.0], device=device)

    def _sample_indices(self) -> torch.Tensor:
        """Return (series, frames) row indices. The frames are spread over each series, and so over a person's days."""
        # Systematic sampling gives every batch nearly the same mix of data sets, which steadies batch normalization.
        quantiles = (torch.arange(self._shape[0]) + torch.rand(1)).to(self._device) / self._shape[0]
        series = torch.searchsorted(self._cumulative_probabilities, quantiles)[:, None]
        strata = torch.arange(_FRAME_COUNT, device=self._device) + torch.rand(self._shape[:2], device=self._device)
        offsets = (strata * (self._lengths[series] / _FRAME_COUNT)).long().clamp(max=self._lengths[series] - 1)
        return self._indices[self._starts[series] + offsets]

    def _sample_normal(self, std: float, dims: int, *, is_signed: bool = False) -> torch.Tensor:
        """Return a value per crop that varies over the first `dims` dimensions. A signed one flips for the left eye."""
        values = std * torch.randn(self._shape[:dims] + (1,) * (4 - dims), device=self._device).clamp(-2.5, 2.5)
        return (values * self._mirror if is_signed else values).expand(self._shape).reshape(-1, 1, 1)

    def _sample_warp(self) -> Warp:
        """Return a warp per crop. Its shape changes are constant within a series, which simulates a new person."""
        return Warp(
            shift_x=self._sample_normal(_SHIFT_STD_PX, 4),
            shift_y=self._sample_normal(_SHIFT_STD_PX, 4),
            scale=(self._sample_normal(_SCALE_STD, 3) + self._sample_normal(_SHAPE_STD, 1)).exp(),
            roll_rad=self._sample_normal(_ROLL_STD_RAD, 3, is_signed=True),
            aspect=self._sample_normal(_SHAPE_STD, 1).exp(),
            shear=self._sample_normal(_SHAPE_STD, 1),
            bend=self._sample_normal(_SHAPE_STD / 30, 1),
        )

    def _sample_facing_error(self) -> torch.Tensor:
        """Return errors like the face tracker's: one per person, and a smaller one per frame."""
        x, y = (
            self._sample_normal(_FACING_BIAS_STD, 1, is_signed=is_signed)
            + self._sample_normal(_FACING_NOISE_STD, 2, is_signed=is_signed)
            for is_signed in (True, False)
        )
        return torch.cat([x, y], dim=-1).view(*self._shape, 2)

    def sample_batch(self, _: np.random.Generator | None = None) -> Batch:
        """Return a batch. It uses PyTorch's random generator, and ignores the argument."""
        indices = self._sample_indices()[..., None].expand(self._shape[:3])
        batch = {name: column[indices] for name, column in self._pairs.items()}
        warp = self._sample_warp()
        width, height = EYE_SIZE_WH

        points = warp.map_to_crop(batch["points"].flatten(0, 3))
        images = warp.crop_patches(batch.pop("patches").flatten(0, 3), EYE_SIZE_WH).view(-1, 2, height, width)
        hidden_fraction = images.new_zeros(images.shape[:2])
        iris_centers = points[:, -1].view(-1, 2, 2)
        occluded, hidden_fraction[1::2] = occlude_eyes(images[1::2], iris_centers[1::2], self._textures)
        images[1::2] = degrade_images(occluded, _MAX_BLUR_SIGMA_PX, _MIN_RESOLUTION)
        images[::2] = perturb_images(images[::2])
        return batch | {
            "pixels": images.reshape(-1, 1, height, width),
            "points": points.view(batch["points"].shape),
            "tracked_facing": batch["facing"] + self._sample_facing_error(),
            "roll_rad": warp.roll_rad.view(*self._shape, 1),
            "is_visible": (hidden_fraction < _MAX_VISIBLE_OCCLUSION).float().view(self._shape),
            "is_hidden": (hidden_fraction > _MIN_HIDDEN_OCCLUSION).float().view(self._shape),
        }
