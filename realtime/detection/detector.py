"""The decoder of the one-stage detector, which is the same for every model.

For each cell of a stride-8 grid, the network outputs one logit per label and a geometry vector. The vector holds the
log of the box's width and height in units of four cells, then the offsets from the cell to the box's center and to each
keypoint, in units of the box's size.
"""

from collections.abc import Iterable, Sequence
from typing import Self

import cv2
import numpy as np

from ...engines import Engine, Model
from ..frames import Detection
from ..geometry.crop import Crop, get_image_size
from .activations import compute_sigmoid

STRIDE = 8
NMS_IOU_THRESHOLD = 0.35
BOX_SIZE_UNIT_PX = 4 * STRIDE


class Detector:
    """A detector network with its pre-processing and post-processing."""

    def __init__(self, engine: Engine, labels: Sequence[str], point_names: Sequence[str]) -> None:
        self._engine = engine
        self._labels = labels
        self._point_names = point_names
        self.size_wh = engine.input_shape[3], engine.input_shape[2]

    @classmethod
    def from_model(cls, model: Model, engine: Engine) -> Self:
        """Return a detector that runs `engine`, with the labels and point names in the card of `model`."""
        card = model.load_card()
        return cls(engine, card.labels, card.points)

    def __call__(self, image: np.ndarray, min_score: float) -> list[Detection]:
        """Return the detections in the full `image`, by descending score. Its channel count must be the model's."""
        return self.detect_in_crops([(image, self.create_full_frame_crop(image))], min_score)[0]

    def create_full_frame_crop(self, image: np.ndarray) -> Crop:
        """Return the crop that letterboxes `image` into the network's input."""
        return Crop.from_letterbox(get_image_size(image), self.size_wh)

    def detect_in_crops(self, inputs: Sequence[tuple[np.ndarray, Crop]], min_score: float) -> list[list[Detection]]:
        """Run the (image, crop) pairs of `inputs` as a batch, and return the detections of each in image pixels."""
        outputs = self._engine.run_many([crop.extract_tensor(image) for image, crop in inputs])
        return [
            decode_detections(logits[0], geometry[0], crop, min_score, self._labels, self._point_names)
            for (_, crop), (logits, geometry) in zip(inputs, outputs, strict=True)
        ]


def decode_detections(
    logits: np.ndarray,
    geometry: np.ndarray,
    crop: Crop,
    min_score: float,
    labels: Sequence[str],
    point_names: Sequence[str],
) -> list[Detection]:
    """Decode the network's outputs for `crop`, and apply per-label non-maximum suppression (NMS).

    Args:
        logits: Array of shape (labels, rows, columns).
        geometry: Array of shape (4 + 2 * points, rows, columns).
        crop: The upright crop that was the network's input.
        min_score: Cells whose score does not exceed this are ignored.
        labels: The name of each channel of `logits`.
        point_names: The name of each keypoint in `geometry`.

    Returns:
        The detections in image pixels, by descending score.
    """
    score_maps = compute_sigmoid(logits)
    label_indices, rows, columns = np.nonzero(score_maps > min_score)
    if not len(label_indices):
        return []
    scores = score_maps[label_indices, rows, columns]
    cells = geometry[:, rows, columns].T
    crop_sizes = BOX_SIZE_UNIT_PX * np.exp(cells[:, :2])
    offsets = cells[:, 2:].reshape(len(cells), -1, 2) * np.sqrt(crop_sizes.prod(axis=1))[:, None, None]
    points = crop.to_image(STRIDE * np.column_stack([columns, rows])[:, None] + offsets)  # the box's center is first
    sizes = crop_sizes * crop.scale
    top_lefts = points[:, 0] - sizes / 2
    boxes_xywh = np.hstack([top_lefts, sizes]).tolist()
    indices = cv2.dnn.NMSBoxesBatched(boxes_xywh, scores.tolist(), label_indices.tolist(), 0, NMS_IOU_THRESHOLD)
    return [
        Detection(
            float(scores[index]),
            [*top_lefts[index].tolist(), *(top_lefts[index] + sizes[index]).tolist()],
            dict(zip(point_names, points[index, 1:].tolist(), strict=True)),
            labels[int(label_indices[index])],
        )
        for index in indices
    ]


def sort_by_score(detections: Iterable[Detection]) -> list[Detection]:
    """Return `detections` by descending score. Ties keep their order."""
    return sorted(detections, key=lambda detection: -detection.score)
