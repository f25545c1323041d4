"""The schema of `card.json`, which describes a model. `docs/formats.md` documents its keys."""

from pathlib import Path
from typing import Any

import msgspec

from .common.errors import DataFormatError
from .common.json_files import encode_json, load_json, to_builtins
from .common.limits import MB

CARD_FILE_NAME = "card.json"
CARD_VERSION = 1
KEYPOINT_KIND = "keypoints"
MAX_CARD_BYTES = 16 * MB
MAX_DETECTOR_ZOOM = 6
MAX_KEYPOINT_ZOOM = 16
_MAX_KEYPOINT_DISTANCE_PX = 1e6
# These keys are written even if they have their default values, because earlier releases require some of them.
_DETECTOR_KEYS = frozenset(("version", "labels", "points", "four_box", "zoom", "mirrors"))
_KEYPOINT_KEYS = frozenset(("version", "points", "skeleton", "pairs", "zoom", "spans", "learnt", "held_out"))


class ModelCard(msgspec.Struct, frozen=True, kw_only=True):
    """The metadata of a model. Each type of model uses a subset of the fields.

    Attributes:
        version: The version of the card format.
        kind: `KEYPOINT_KIND` for a keypoint model, and None otherwise.
        labels: A detector's class names.
        points: The names of the keypoints that the model predicts.
        four_box: Whether a detector encodes its one keypoint as the shared corner of four boxes.
        zoom: The magnification of the second, cropped pass relative to the full-frame pass. 1 disables that pass.
        mirrors: Whether a detector also runs on the horizontally flipped image.
        skeleton: The pairs of keypoints that are connected by an edge.
        pairs: The pairs of keypoints that swap in a horizontal flip.
        keypoint_distances: The typical distance between each two keypoints, in input pixels of the full-frame pass.
        min_keypoint_count: The number of confident keypoints that make an instance.
        fp16: Whether the GPU engine may run the model in half precision.
        input_shape: The shape of the input tensor.
        output_names: The names of the output tensors.
        held_out_digests: The digests of the frames that a keypoint model was validated on.
        trained_digests: The digests of the frames that a keypoint model was trained on.

    The other fields describe the model for people, and may hold any JSON value.
    """

    version: int | float = CARD_VERSION
    kind: str | None = None
    labels: tuple[str, ...] = ()
    points: tuple[str, ...] = ()
    four_box: bool = False
    zoom: int | float = 1
    mirrors: bool = False
    skeleton: tuple[tuple[str, str], ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()
    keypoint_distances: tuple[tuple[float, ...], ...] = msgspec.field(default=(), name="spans")
    min_keypoint_count: int | float | None = msgspec.field(default=None, name="quorum")
    fp16: bool = True
    input_shape: tuple[int, ...] = msgspec.field(default=(), name="input")
    output_names: tuple[str, ...] = msgspec.field(default=(), name="outputs")
    name: Any = None
    purpose: Any = None
    architecture: Any = None
    backbone: Any = None
    starts_from: Any = None
    training: Any = None
    data: Any = None
    limits: Any = None
    recipe: Any = None
    validation: Any = None
    held_out_digests: tuple[str, ...] = msgspec.field(default=(), name="held_out")
    trained_digests: tuple[str, ...] = msgspec.field(default=(), name="learnt")

    @property
    def is_keypoint_model(self) -> bool:
        """Whether the model predicts one heatmap per keypoint."""
        return self.kind == KEYPOINT_KIND

    @property
    def dataset_fingerprint(self) -> str | None:
        """The fingerprint of the dataset that a detector was trained on, if the card records it."""
        fingerprint = self.training.get("fingerprint") if isinstance(self.training, dict) else None
        return fingerprint if isinstance(fingerprint, str) else None


def load_model_card(path: Path) -> ModelCard:
    """Return the card in the file at `path`. Raise `OSError` or `DataFormatError` if it cannot be read."""
    return load_json(path, ModelCard, max_bytes=MAX_CARD_BYTES, max_version=CARD_VERSION)


def encode_model_card(card: ModelCard) -> bytes:
    """Return the content of `card.json`, without the default values of keys that the model's type does not use."""
    required_keys = {"version"}
    if card.is_keypoint_model:
        required_keys = _KEYPOINT_KEYS
    elif card.labels:
        required_keys = _DETECTOR_KEYS
    defaults = to_builtins(ModelCard())
    document = {
        key: value for key, value in to_builtins(card).items() if key in required_keys or value != defaults[key]
    }
    return encode_json(document, indent=2)


def check_detector_card(card: ModelCard) -> None:
    """Raise `DataFormatError` unless `card` has the values that an object detector needs."""
    if not card.labels:
        raise DataFormatError("'labels' must list at least one class")
    _check_zoom(card, MAX_DETECTOR_ZOOM)
    if card.four_box and len(card.points) != 1:
        raise DataFormatError(f"'points' must have one name if 'four_box' is true; got {len(card.points)}")


def check_keypoint_card(card: ModelCard) -> None:
    """Raise `DataFormatError` unless `card` has the values that a keypoint model needs."""
    if not card.is_keypoint_model:
        raise DataFormatError(f"'kind' must be {KEYPOINT_KIND!r}; got {card.kind!r:.30}")
    _check_zoom(card, MAX_KEYPOINT_ZOOM)
    point_count = len(card.points)
    distances = card.keypoint_distances
    if len(distances) != point_count or any(len(row) != point_count for row in distances):
        raise DataFormatError(f"'spans' must be a {point_count}x{point_count} matrix, with one row per point")
    if not all(0 <= distance <= _MAX_KEYPOINT_DISTANCE_PX for row in distances for distance in row):
        raise DataFormatError(f"each value of 'spans' must be from 0 to {_MAX_KEYPOINT_DISTANCE_PX:g}")
    if card.min_keypoint_count is None or not abs(card.min_keypoint_count) < float("inf"):
        raise DataFormatError(f"'quorum' must be a finite number; got {card.min_keypoint_count}")


def _check_zoom(card: ModelCard, max_zoom: int) -> None:
    if not 1 <= card.zoom <= max_zoom:
        raise DataFormatError(f"'zoom' must be from 1 to {max_zoom}; got {card.zoom!r:.30}")
