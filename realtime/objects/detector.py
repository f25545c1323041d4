"""A trained detector with the post-processing that its model card specifies."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from ...engines import Engine, Model, open_engine
from ...engines.model_card import ModelCard
from ..detection.detector import STRIDE, Detector, sort_by_score
from ..detection.four_box import QUADRANT_LABELS, merge_quadrants
from ..detection.fusion import fuse_weighted_boxes
from ..detection.multiscale import create_scale_passes
from ..detection.shape_validation import validate_network_shapes
from ..frames import Detection
from ..geometry.boxes import compute_areas
from ..geometry.crop import Crop, get_image_size

MIN_FUSION_SCORE = 0.02  # a weak detection in one pass still adds to those in other passes
MAX_DETECTIONS_PER_CROP = 300
QUADRANT_SCORE_FRACTION = 0.5  # of `min_score`: one weak quadrant box can be part of a confident object
MIN_VISIBLE_FRACTION = 0.3  # of a box's area, inside the image
_QUADRANT_COUNT = len(QUADRANT_LABELS)
_MODEL_REMEDY = "Use a directory that `eyecontact train` wrote."


def count_output_channels(card: ModelCard) -> tuple[int, int]:
    """Return the numbers of labels and keypoints that the network outputs. A four-box network outputs quadrants."""
    if card.four_box:
        return _QUADRANT_COUNT * len(card.labels), 0
    return len(card.labels), len(card.points)


class ObjectDetector:
    """A stateless detector for BGR images. All methods return detections in image pixels, by descending score.

    Attributes:
        max_zoom: The highest magnification, relative to the full image, that the model was trained for.
    """

    def __init__(self, card: ModelCard, engine: Engine) -> None:
        self._card = card
        self.max_zoom = card.zoom
        self._quadrant_by_channel = {
            f"{label} {index}": (label, index) for label in card.labels for index in range(_QUADRANT_COUNT)
        }
        if card.four_box:
            self._detector = Detector(engine, list(self._quadrant_by_channel), ())
        else:
            self._detector = Detector(engine, card.labels, card.points)

    def create_full_frame_crop(self, image: np.ndarray) -> Crop:
        """Return the crop that letterboxes `image` into the network's input."""
        return self._detector.create_full_frame_crop(image)

    def detect_in_crops(self, image: np.ndarray, crops: Sequence[Crop], min_score: float) -> list[list[Detection]]:
        """Return the unclipped detections in each of `crops`. Four-box objects may score below `min_score`."""
        inputs = [(image, crop) for crop in crops]
        if self._card.four_box:
            quadrants_by_crop = self._detector.detect_in_crops(inputs, QUADRANT_SCORE_FRACTION * min_score)
            detections_by_crop = map(self._merge_quadrants, quadrants_by_crop, crops, strict=True)
        else:
            detections_by_crop = self._detector.detect_in_crops(inputs, min_score)
        return [detections[:MAX_DETECTIONS_PER_CROP] for detections in detections_by_crop]

    def detect_in_crop(self, image: np.ndarray, crop: Crop, min_score: float) -> list[Detection]:
        """Return the detections in `crop` that reach `min_score`, clipped to `image`."""
        (detections,) = self.detect_in_crops(image, [crop], min_score)
        return _filter_and_clip(detections, image, min_score)

    def detect_single_pass(self, image: np.ndarray, min_score: float) -> list[Detection]:
        """Return the detections from one pass over the full `image`."""
        return self.detect_in_crop(image, self.create_full_frame_crop(image), min_score)

    def detect_multiscale(self, image: np.ndarray, min_score: float) -> list[Detection]:
        """Return the fused detections from tiled passes over `image` at several scales."""
        passes = create_scale_passes(
            get_image_size(image), self._detector.size_wh, self.max_zoom, include_mirrored=self._card.mirrors
        )
        detections_by_pass = [
            scale_pass.merge_tiles(self.detect_in_crops(image, scale_pass.crops, MIN_FUSION_SCORE))
            for scale_pass in passes
        ]
        fused = fuse_weighted_boxes(detections_by_pass, lambda index, box: passes[index].can_detect(box))
        return _filter_and_clip(fused, image, min_score)

    def _merge_quadrants(self, detections: list[Detection], crop: Crop) -> list[Detection]:
        quadrants_by_label: defaultdict[str, list[Detection]] = defaultdict(list)
        for detection in detections[: _QUADRANT_COUNT * MAX_DETECTIONS_PER_CROP]:
            label, quadrant_index = self._quadrant_by_channel[detection.label]
            quadrant_label = QUADRANT_LABELS[quadrant_index ^ crop.mirrored]  # mirroring swaps left and right
            quadrants_by_label[label].append(dataclasses.replace(detection, label=quadrant_label))
        return sort_by_score(
            detection
            for label, quadrants in quadrants_by_label.items()
            for detection in merge_quadrants(quadrants, label, self._card.points[0])
        )


def _filter_and_clip(detections: list[Detection], image: np.ndarray, min_score: float) -> list[Detection]:
    """Return the detections that reach `min_score` and overlap `image` enough, with their boxes clipped to it."""
    max_coordinates = np.tile(get_image_size(image), 2) - 0.5
    clipped = []
    for detection in detections:
        box = np.clip(detection.box, -0.5, max_coordinates)
        min_area = MIN_VISIBLE_FRACTION * compute_areas(np.array(detection.box))
        if detection.score >= min_score and compute_areas(box) > min_area:
            clipped.append(dataclasses.replace(detection, box=box.tolist()))
    return clipped


@contextmanager
def open_object_detector(model: Model, engine: str) -> Iterator[ObjectDetector]:
    """Open `model` on the engine named `engine`.

    Raises:
        EngineError: The model is not a detector, or its network does not match its card.
    """
    card = model.load_detector_card()
    label_count, point_count = count_output_channels(card)
    with open_engine(model, engine) as network:
        validate_network_shapes(model, network, [label_count, 4 + 2 * point_count], STRIDE, _MODEL_REMEDY)
        yield ObjectDetector(card, network)
