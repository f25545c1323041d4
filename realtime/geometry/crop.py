"""Rotated, scaled and mirrored crops of an image. Training and inference build network inputs with the same class."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

_MAX_BILINEAR_SCALE = 1.5  # above this, bilinear sampling aliases
_MAX_PYRAMID_SCALE = 3  # above this, area averaging halves the image before `cv2.pyrDown` does
_FILTER_MARGIN_PX = 2  # in crop pixels


def get_image_size(image: np.ndarray) -> tuple[int, int]:
    """Return the (width, height) of `image`."""
    return image.shape[1], image.shape[0]


def compute_letterbox_scale(image_size_wh: tuple[int, int], input_size_wh: tuple[int, int]) -> float:
    """Return the image pixels per input pixel at which the full image just fits into the input."""
    return max(image_size_wh[0] / input_size_wh[0], image_size_wh[1] / input_size_wh[1])


@dataclass(frozen=True, slots=True)
class Crop:
    """A region of an image, and its similarity transform to an array of `size_wh` pixels.

    Attributes:
        x: Horizontal position of the crop's center, in image pixels.
        y: Vertical position of the crop's center, in image pixels.
        scale: Image pixels per crop pixel.
        roll_rad: Angle of the crop's x axis, clockwise in the image.
        size_wh: Width and height in crop pixels.
        mirrored: Whether the crop is flipped horizontally.
    """

    x: float
    y: float
    scale: float
    roll_rad: float
    size_wh: tuple[int, int]
    mirrored: bool = False

    @classmethod
    def from_letterbox(cls, image_size_wh: tuple[int, int], size_wh: tuple[int, int], margin: float = 1) -> Self:
        """Return the centered crop that contains the full image, enlarged by the factor `margin`."""
        width, height = image_size_wh
        scale = margin * compute_letterbox_scale(image_size_wh, size_wh)
        return cls((width - 1) / 2, (height - 1) / 2, scale, 0, size_wh)

    @property
    def matrix(self) -> np.ndarray:
        """The affine matrix (2, 3) from crop coordinates to image coordinates."""
        cos = self.scale * math.cos(self.roll_rad)
        sin = self.scale * math.sin(self.roll_rad)
        axis_x = -cos if self.mirrored else cos  # the crop's x axis in the image
        axis_y = -sin if self.mirrored else sin
        center_u = (self.size_wh[0] - 1) / 2
        center_v = (self.size_wh[1] - 1) / 2
        offset_x = self.x - axis_x * center_u + sin * center_v
        offset_y = self.y - axis_y * center_u - cos * center_v
        return np.array(((axis_x, -sin, offset_x), (axis_y, cos, offset_y)))

    def to_image(self, points: np.ndarray) -> np.ndarray:
        """Map `points` (..., 2) from crop coordinates to image coordinates."""
        matrix = self.matrix
        return points @ matrix[:, :2].T + matrix[:, 2]

    def to_crop(self, points: np.ndarray) -> np.ndarray:
        """Map `points` (..., 2) from image coordinates to crop coordinates."""
        matrix = self.matrix
        return (points - matrix[:, 2]) @ matrix[:, :2] / self.scale**2

    def rotate_to_image(self, x: float, y: float) -> tuple[float, float]:
        """Map the direction (`x`, `y`) from the crop's axes to the image's axes."""
        cos = math.cos(self.roll_rad)
        sin = math.sin(self.roll_rad)
        x = -x if self.mirrored else x
        return cos * x - sin * y, sin * x + cos * y

    def rotate_to_crop(self, x: float, y: float) -> tuple[float, float]:
        """Map the direction (`x`, `y`) from the image's axes to the crop's axes."""
        cos = math.cos(self.roll_rad)
        sin = math.sin(self.roll_rad)
        crop_x = cos * x + sin * y
        return -crop_x if self.mirrored else crop_x, cos * y - sin * x

    def extract_pixels(self, image: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
        """Sample the crop from `image` without aliasing. Outside the image, the border is replicated."""
        matrix = self.matrix
        if self.scale > _MAX_BILINEAR_SCALE:
            image, matrix = self._downsample_region(image, matrix)
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix, self.size_wh, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def extract_tensor(self, image: np.ndarray) -> np.ndarray:
        """Sample the crop from `image` as a network input: float32, of shape (1, channels, height, width)."""
        return np.atleast_3d(self.extract_pixels(image)).transpose(2, 0, 1)[None].astype(np.float32, order="C")

    def _downsample_region(self, image: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Halve the region around the crop until bilinear sampling suffices, and return it with its matrix."""
        scale = self.scale
        radius = scale * (math.hypot(*self.size_wh) / 2 + _FILTER_MARGIN_PX)
        left = min(max(int(self.x - radius), 0), image.shape[1] - 1)
        top = min(max(int(self.y - radius), 0), image.shape[0] - 1)
        right = max(int(self.x + radius), left)
        bottom = max(int(self.y + radius), top)
        image = image[top : bottom + 1, left : right + 1]
        matrix[:, 2] -= left, top
        while scale > _MAX_PYRAMID_SCALE and min(image.shape[:2]) >= 2:
            # Averaging is several times faster than `pyrDown`, whose smoothing the last halving still provides.
            height = image.shape[0] // 2
            width = image.shape[1] // 2
            image = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
            matrix[:, 2] -= 0.5
            matrix /= 2
            scale /= 2
        while scale > _MAX_BILINEAR_SCALE:
            image = cv2.pyrDown(image)
            matrix /= 2
            scale /= 2
        return image, matrix
