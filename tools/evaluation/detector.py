"""Evaluate a trained detector on a dataset, for `eyecontact evaluate` and for validation during training."""

import dataclasses
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...engines import Model
from ...engines.common.parameters import format_parameter
from ...engines.model_card import ModelCard
from ...realtime.defaults import DEFAULT_ENGINE, DEFAULT_MIN_SCORE
from ...realtime.objects.detector import open_object_detector
from ..datasets import AnnotatedImage, Dataset, LabelError
from .box_metrics import BoxMetrics, compute_box_metrics, compute_mean_ap, list_box_labels
from .defaults import DEFAULT_IOU_THRESHOLDS
from .inference import MIN_DETECTION_SCORE, ImagePredictions, predict_images
from .point_metrics import PointMatches, PointMetrics, compute_point_metrics, match_points

log = logging.getLogger(__name__)

_SUMMARY_IOU_THRESHOLDS = {"ap25": 0.25, "ap50": 0.5}


@dataclass(frozen=True)
class DetectorMetrics:
    """All metrics of a detector. A group is None if the labels or the model do not support it."""

    image_count: int
    min_score: float
    boxes: BoxMetrics | None
    points: PointMetrics | None
    box_centers: PointMetrics | None  # the baseline, with each box's center as its point

    def to_json(self) -> dict[str, Any]:
        """Return the document of figures.json."""
        document: dict[str, Any] = {"images": self.image_count, "min_score": self.min_score}
        for key, metrics in (("boxes", self.boxes), ("points", self.points), ("box_centre", self.box_centers)):
            if metrics is not None:
                document[key] = metrics.to_json()
        return document


@dataclass(frozen=True)
class DetectorEvaluation:
    """A detector's predictions on annotated images, and the settings with which they are scored."""

    predictions: Sequence[ImagePredictions]
    point_names: Sequence[str]
    iou_thresholds: Sequence[float]  # precision, recall and F1 are at the first
    min_score: float
    # The four-box paper's baseline applies to a model with ordinary boxes, on labels with one point.
    has_box_center_baseline: bool = False

    def match_points(self, *, use_box_center: bool = False) -> PointMatches:
        """Return the point errors of all images: of the predicted points, or else of the box centers."""
        return match_points(self.predictions, self.point_names, self.min_score, use_box_center=use_box_center)

    def compute_metrics(self) -> DetectorMetrics:
        """Return the box and point metrics."""
        baseline = None
        if self.has_box_center_baseline:
            baseline = compute_point_metrics(self.match_points(use_box_center=True))
        return DetectorMetrics(
            image_count=len(self.predictions),
            min_score=self.min_score,
            boxes=compute_box_metrics(self.predictions, self.iou_thresholds, self.min_score),
            points=compute_point_metrics(self.match_points()),
            box_centers=baseline,
        )


def select_images(dataset: Dataset, model: Model, split: str) -> list[AnnotatedImage]:
    """Return the images of `split`: "train", "val", "test", "all" or "auto".

    "auto" excludes the images that `model` was trained on, as far as its card identifies them.
    """
    if split == "auto":
        split = _select_held_out_split(dataset, model)
    images = dataset.images if split == "all" else dataset.get_split(split)
    if not any(image.annotations for image in images):
        raise LabelError(f"The split {split!r} has no labeled object. Choose another with {format_parameter('split')}.")
    log.info("Evaluating on %s %d images.", "all" if split == "all" else f"the {split!r} split:", len(images))
    return images


def evaluate_detector(
    images: list[AnnotatedImage],
    model: Model,
    iou_thresholds: Sequence[float] = DEFAULT_IOU_THRESHOLDS,
    min_score: float = DEFAULT_MIN_SCORE,
    engine: str = DEFAULT_ENGINE,
    on_image: Callable[[], object] = lambda: None,
) -> DetectorEvaluation:
    """Run `model` on `images` with the full still-image search, calling `on_image` after each.

    Raises:
        LabelError: If the model and the labels have no class, or neither boxes nor points, in common.
    """
    card = model.load_detector_card()
    images = _align_labels(images, card)
    labeled_point_names = Dataset(images).point_names
    with open_object_detector(model, engine) as detector:
        predictions = predict_images(images, detector.detect_multiscale, on_image)
    point_names = [name for name in card.points if name in labeled_point_names]
    supports_baseline = not card.four_box and len(point_names or labeled_point_names) == 1
    if point_names:
        return DetectorEvaluation(predictions, point_names, iou_thresholds, min_score, supports_baseline)
    if supports_baseline:  # the model does not predict this point, so its box centers are scored as its points
        return DetectorEvaluation(predictions, labeled_point_names, iou_thresholds, min_score)
    if not any(annotation.box for image in images for annotation in image.annotations):
        raise LabelError(
            f"The labels have no boxes, and the model has none of their points: {', '.join(labeled_point_names)}."
        )
    return DetectorEvaluation(predictions, [], iou_thresholds, min_score)


def compute_summary_metrics(predictions: Sequence[ImagePredictions], point_names: Sequence[str]) -> dict[str, float]:
    """Return the few metrics that training logs, and stores in the model card."""
    summary = {}
    if list_box_labels(predictions):
        summary = {key: compute_mean_ap(predictions, iou) for key, iou in _SUMMARY_IOU_THRESHOLDS.items()}
    point_metrics = compute_point_metrics(match_points(predictions, point_names, MIN_DETECTION_SCORE))
    if point_metrics is not None and point_metrics.median_px is not None:
        summary["points_found"] = point_metrics.operating_point.recall
        summary["median_px"] = point_metrics.median_px
    return summary


def _select_held_out_split(dataset: Dataset, model: Model) -> str:
    is_training_set = model.load_card().dataset_fingerprint == dataset.fingerprint
    if not dataset.has_explicit_splits and not is_training_set:
        return "all"
    return "test" if any(image.annotations for image in dataset.get_split("test")) else "val"


def _align_labels(images: list[AnnotatedImage], card: ModelCard) -> list[AnnotatedImage]:
    """Return `images` with the model's names for classes and points, and without the classes that it lacks."""
    dataset = Dataset(images)
    label_map = _map_names(dataset.labels, card.labels)
    point_name_map = _map_names(dataset.point_names, card.points)
    if not label_map and set(dataset.labels).isdisjoint(card.labels):
        raise LabelError(
            f"The model finds {', '.join(card.labels)}, but the labels are of {', '.join(dataset.labels)}."
        )
    aligned_images = []
    for image in images:
        renamed = image.rename_labels(label_map, point_name_map)
        annotations = tuple(annotation for annotation in renamed.annotations if annotation.label in card.labels)
        aligned_images.append(dataclasses.replace(renamed, annotations=annotations))
    return aligned_images


def _map_names(dataset_names: Sequence[str], model_names: Sequence[str]) -> dict[str, str]:
    """Map the dataset's name to the model's if each has exactly one. Otherwise, warn of names that the model lacks."""
    if len(dataset_names) == len(model_names) == 1 and dataset_names[0] != model_names[0]:
        log.info("The labels' %r is treated as the model's %r.", dataset_names[0], model_names[0])
        return {dataset_names[0]: model_names[0]}
    unknown_names = sorted(set(dataset_names) - set(model_names))
    if model_names and unknown_names:
        log.warning("The model was not trained on these labels, which are excluded: %s.", ", ".join(unknown_names))
    return {}
