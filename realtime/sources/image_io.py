"""Load image files as upright 8-bit BGR arrays, within the size limits."""

import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ...engines.common.limits import MB
from ..errors import SourceError

if TYPE_CHECKING:
    from PIL.Image import Image

log = logging.getLogger(__name__)
IMAGE_SUFFIXES = frozenset(
    f".{suffix}" for suffix in ("avif", "bmp", "jfif", "jp2", "jpeg", "jpg", "pgm", "png", "ppm", "tif", "tiff", "webp")
)
MAX_PIXEL_COUNT = 250_000_000
MAX_SIDE_PX = 65_535
MAX_IMAGE_BYTES = 2000 * MB
_TOO_LARGE_FIX = f"The limit is {MAX_PIXEL_COUNT // 10**6} megapixels, and {MAX_SIDE_PX:,} pixels per side. Shrink it."


def get_natural_sort_key(path: Path) -> tuple[list[str | int], str]:
    """Return a key that sorts file names case-insensitively and by numeric value, so that f2 precedes f10."""
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name


def check_image_size(size_wh: tuple[int, int], name: str | Path) -> None:
    """Raise `SourceError` if `size_wh` exceeds the limits. Call it on the header's size, before allocating pixels."""
    width, height = size_wh
    if width * height > MAX_PIXEL_COUNT or max(width, height) > MAX_SIDE_PX:
        raise SourceError(f"{name} is {width}x{height}, which is too large. {_TOO_LARGE_FIX}")


def query_with_pillow[T](path: Path, query: Callable[[Image], T]) -> T | None:
    """Return `query` of the image at `path`, for data that OpenCV does not expose, or None if Pillow fails."""
    from PIL import Image

    if Image.MAX_IMAGE_PIXELS:  # Pillow's default limit would warn about a 100-megapixel photo
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXEL_COUNT)
    try:
        with Image.open(path) as image:
            return query(image)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise SourceError(f"{path} is too large. {_TOO_LARGE_FIX}") from error
    except Exception:  # Pillow's decoders raise many unrelated exception types for a corrupt file
        return None


def load_image(path: Path) -> np.ndarray | None:
    """Return the image at `path` as an upright (height, width, 3) uint8 BGR array, or None if it cannot be decoded.

    Raises:
        SourceError: The image exceeds a size limit.
    """
    if not path.is_file():
        return None
    if path.stat().st_size > MAX_IMAGE_BYTES:
        raise SourceError(f"{path} is over {MAX_IMAGE_BYTES // MB:,} MB. Shrink it.")
    header = query_with_pillow(path, lambda image: (image.size, image.has_transparency_data))
    size_wh, has_transparency = header or ((0, 0), False)
    check_image_size(size_wh, path)
    try:  # `cv2.imread` cannot open every file name on Windows
        decoded = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    except OSError, cv2.error:
        return None
    if decoded is None:
        return None
    check_image_size((decoded.shape[1], decoded.shape[0]), path)  # OpenCV reads a few formats that Pillow cannot
    pixels = _convert_to_uint8(decoded)
    bgr = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else pixels
    if not has_transparency:
        return bgr
    composite = query_with_pillow(path, lambda image: _composite_over_white(bgr, image))
    return bgr if composite is None else composite


def read_image(path: Path) -> np.ndarray | None:
    """Return the result of `load_image`, but log a warning and return None if the image exceeds a size limit."""
    try:
        return load_image(path)
    except SourceError as error:
        log.warning("%s", error)
        return None


def _convert_to_uint8(pixels: np.ndarray) -> np.ndarray:
    """Scale by the highest bit in use, since scientific cameras fill only 10 or 12 of a file's 16 bits."""
    if pixels.dtype == np.uint8:
        return pixels
    max_value = float(np.clip(np.nan_to_num(pixels, posinf=0).max(), 0, 2.0**64))
    is_normalized = pixels.dtype.kind == "f" and max_value <= 1
    white_level = 1 if is_normalized else 2 ** max(8, int(max_value).bit_length()) - 1
    return ((np.nan_to_num(pixels) / np.float32(white_level)).clip(0, 1) * 255).round().astype(np.uint8)


def _composite_over_white(bgr: np.ndarray, image: Image) -> np.ndarray:
    """Blend `bgr` with white by the alpha of `image`, as a viewer does. Transparent pixels hold arbitrary colors."""
    from PIL import ImageOps

    alpha = np.asarray(ImageOps.exif_transpose(image).convert("RGBA").getchannel("A"), np.float32) / 255
    if alpha.shape != bgr.shape[:2] or not alpha.any():  # some programs write an unused alpha channel of zeros
        return bgr
    if image.format == "TIFF" and image.mode == "RGBA":  # OpenCV has already premultiplied the colors by alpha
        return cv2.add(bgr, cv2.merge([(255 * (1 - alpha)).round().astype(np.uint8)] * 3))
    return cv2.blendLinear(bgr, np.full_like(bgr, 255), alpha, 1 - alpha)
