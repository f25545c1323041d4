"""The registry of eye measurement methods. A new method is also listed in `defaults.METHOD_NAMES`, for `--method`."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple, Protocol

from ...calibration import Target
from ...engines import Model
from ..defaults import DEFAULT_MIN_SCORE
from ..frames import Frame
from . import four_box, hough
from .eye_estimator import EYE_NET_MODEL, FACE_TRACKER_MODEL, open_eye_estimator
from .types import Faces


class Finder(Protocol):
    """A `FrameProcessor` that measures faces and eyes, and can be reset."""

    def __call__(self, frame: Frame) -> Faces:
        """Return the faces in `frame`."""
        ...

    def reset(self) -> None:
        """Discard the state from earlier frames."""


class Method(NamedTuple):
    """An entry of `METHODS`.

    Attributes:
        open: Takes the engine name and the minimum score, and returns a context manager that yields a `Finder`.
        get_fingerprints: Returns, by name, a fingerprint of everything that the measurements depend on. A profile
            stores them, and is valid only while they are unchanged.
        measures_head_direction: Whether the faces have a head direction.
    """

    open: Callable[[str, float], AbstractContextManager[Finder]]
    get_fingerprints: Callable[[], dict[str, str]]
    measures_head_direction: bool = True

    def supports_target(self, target: Target) -> bool:
        """Return whether `target` is usable in a calibration. A head-movement target needs the head direction."""
        return self.measures_head_direction or not target.moving


def _get_model_fingerprints(*models: Model) -> dict[str, str]:
    return {model.directory.name: model.fingerprint for model in models}


METHODS = {
    "network": Method(open_eye_estimator, partial(_get_model_fingerprints, FACE_TRACKER_MODEL, EYE_NET_MODEL)),
    "four-box": Method(
        four_box.open_four_box_estimator,
        partial(_get_model_fingerprints, FACE_TRACKER_MODEL, EYE_NET_MODEL, four_box.PUPIL_MODEL),
    ),
    "hough": Method(hough.open_hough_estimator, lambda: {"hough": hough.VERSION}, measures_head_direction=False),
}


def validate_method(method: str) -> str:
    """Return `method`, or raise ValueError if it is not a key of `METHODS`."""
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}; got {method!r}.")
    return method


def open_finder(method: str, engine: str, min_score: float = DEFAULT_MIN_SCORE) -> AbstractContextManager[Finder]:
    """Return a context manager that yields the `Finder` of `method`, on the engine named `engine`."""
    return METHODS[method].open(engine, min_score)
