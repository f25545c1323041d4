"""Render a contact sheet of the images on which a detector makes the most errors."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ...realtime.frames import Detection
from ...realtime.visualization.annotators import AMBER_BGR, DARK_BGR, TEAL_BGR, draw_box_and_points, draw_text
from ..datasets import Annotation
from ..datasets.records import PIXEL_CENTER_OFFSET
from .detector import DetectorEvaluation
from .inference import ImagePredictions
from .matching import MatchOutcome, match_boxes, select_top_detections
from .point_metrics import match_points

MAX_TILE_COUNT = 12
COLUMN_COUNT = 4
TILE_SIZE_WH = (420, 340)
_CAPTION_HEIGHT_PX = 40
_TILE_GAP_WH = (6, 2)
_FILE_NAME_ORIGIN = (0, 18)
_SUMMARY_ORIGIN = (0, 37)
_MAX_FILE_NAME_LENGTH = 44
_FILE_NAME_BGR = (240, 236, 232)
_SUMMARY_BGR = (107, 107, 255)


class _ImageErrors(NamedTuple):
    false_negative_count: int
    false_positive_count: int
    max_point_error_px: float

    @property
    def severity(self) -> tuple[int, float]:
        return self.false_negative_count + self.false_positive_count, self.max_point_error_px

    def format_summary(self) -> str:
        summary = f"{self.false_negative_count} missed, {self.false_positive_count} false"
        return f"{summary}, {self.max_point_error_px:.1f} px off" if self.max_point_error_px else summary


def render_worst_cases(evaluation: DetectorEvaluation) -> bytes:
    """Return a PNG of the worst images in descending order. Annotations are amber, and detections are teal."""
    cases = [(_count_errors(predictions, evaluation), predictions) for predictions in evaluation.predictions]
    cases.sort(key=lambda case: case[0].severity, reverse=True)
    tiles = [_render_tile(predictions, errors, evaluation.min_score) for errors, predictions in cases[:MAX_TILE_COUNT]]
    tiles += [_create_blank_tile()] * (-len(tiles) % COLUMN_COUNT)
    sheet = np.vstack([np.hstack(row) for row in itertools.batched(tiles, COLUMN_COUNT, strict=True)])
    return cv2.imencode(".png", sheet)[1].tobytes()


def _count_errors(predictions: ImagePredictions, evaluation: DetectorEvaluation) -> _ImageErrors:
    """Count the errors in one image: by its boxes if it has any, and otherwise by its points."""
    point_matches = match_points([predictions], evaluation.point_names, evaluation.min_score)
    errors_px = [error.mean_px for error in point_matches.errors]
    max_error_px = max(filter(math.isfinite, errors_px), default=0)
    annotations = [annotation for annotation in predictions.image.annotations if annotation.box]
    if not annotations:
        return _ImageErrors(sum(map(math.isinf, errors_px)), point_matches.false_positive_count, max_error_px)
    detections = [detection for detection in predictions.detections if detection.score >= evaluation.min_score]
    outcomes = []
    for label in {detection.label for detection in detections}:
        class_annotations = [annotation for annotation in annotations if annotation.label == label]
        class_detections = select_top_detections(detections, label)
        outcomes += match_boxes(class_annotations, class_detections, evaluation.iou_thresholds[0])
    ground_truth_count = sum(not annotation.ignored for annotation in annotations)
    false_negative_count = ground_truth_count - outcomes.count(MatchOutcome.TRUE_POSITIVE)
    return _ImageErrors(false_negative_count, outcomes.count(MatchOutcome.FALSE_POSITIVE), max_error_px)


def _create_blank_tile() -> np.ndarray:
    width, height = TILE_SIZE_WH
    return np.full((height, width, 3), DARK_BGR, np.uint8)


def _render_tile(predictions: ImagePredictions, errors: _ImageErrors, min_score: float) -> np.ndarray:
    thumbnail = _render_thumbnail(predictions, min_score)
    height, width = thumbnail.shape[:2]
    tile = _create_blank_tile()
    tile[_CAPTION_HEIGHT_PX : _CAPTION_HEIGHT_PX + height, :width] = thumbnail
    file_name = predictions.image.path.name.encode(errors="replace").decode()  # an undecodable byte becomes "?"
    draw_text(tile, file_name[-_MAX_FILE_NAME_LENGTH:], _FILE_NAME_ORIGIN, 1, _FILE_NAME_BGR)
    draw_text(tile, errors.format_summary(), _SUMMARY_ORIGIN, 1, _SUMMARY_BGR)
    return tile


def _render_thumbnail(predictions: ImagePredictions, min_score: float) -> np.ndarray:
    image = predictions.image
    max_size_wh = np.subtract(TILE_SIZE_WH, _TILE_GAP_WH) - (0, _CAPTION_HEIGHT_PX)
    scale = float(min(max_size_wh / image.size_wh))
    size_wh = [max(1, round(side * scale)) for side in image.size_wh]
    thumbnail = cv2.resize(image.read_pixels(), size_wh, interpolation=cv2.INTER_AREA)
    for annotation in image.annotations:
        _draw_object(thumbnail, annotation, scale, AMBER_BGR)
    for detection in predictions.detections:
        if detection.score >= min_score:
            _draw_object(thumbnail, detection, scale, TEAL_BGR, f"{detection.score:.2f}")
    return thumbnail


def _draw_object(
    thumbnail: np.ndarray, item: Annotation | Detection, scale: float, color: Sequence[int], caption: str = ""
) -> None:
    box = _scale_coordinates(item.box, scale) if item.box else None
    points = [_scale_coordinates(point, scale) for point in item.points.values() if point]
    draw_box_and_points(thumbnail, box, points, color, caption)


def _scale_coordinates(coordinates: Sequence[float], scale: float) -> list[float]:
    """Scale pixel-center coordinates about the image's corner."""
    return ((np.array(coordinates) + PIXEL_CENTER_OFFSET) * scale - PIXEL_CENTER_OFFSET).tolist()
