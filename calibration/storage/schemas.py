"""JSON schemas that profiles, validation files and recording metadata share.

Field names are keys in saved files. A `to_*` method raises `ValueError` if the values are inconsistent.
"""

import math
from typing import Annotated, Any, Self

import msgspec
import numpy as np

from ...engines.common.json_files import Number
from ...engines.common.limits import MAX_MAGNITUDE, to_bounded_array
from ..evaluation.cross_validation import Quality
from ..evaluation.data_quality import DataQualityMetrics, Validation, ValidationSamples
from ..profile import Setup
from ..screen import Screen

MAX_PROFILE_MAGNITUDE = 1e6

# A flag that a script passed as 0 or 1 was saved as that integer.
type Flag = bool | int
# A float or None that is saved for other programs. It is recomputed after loading, so it is not validated.
type _SavedMetric = Any
type _ErrorValue = Annotated[float, msgspec.Meta(ge=0, lt=MAX_MAGNITUDE)]
type _Count = Annotated[int, msgspec.Meta(ge=0, lt=int(MAX_MAGNITUDE))]
type _FrameLength = Annotated[float, msgspec.Meta(ge=1, lt=MAX_PROFILE_MAGNITUDE)]


class ScreenSchema(msgspec.Struct, frozen=True, kw_only=True):
    """A `Screen` in JSON. Integers stay integers, so that they are saved again unchanged."""

    size_px: tuple[int | float, int | float]
    size_mm: tuple[int | float, int | float] | None
    name: str | None
    distance_mm: int | float | None = None  # absent from version 1 profiles

    @classmethod
    def from_screen(cls, screen: Screen) -> Self:
        """Return the schema of `screen`."""
        return cls(size_px=screen.size_px, size_mm=screen.size_mm, name=screen.name, distance_mm=screen.distance_mm)

    def to_screen(self) -> Screen:
        """Return the `Screen` that this schema describes."""
        size_px: Any = self.size_px  # `Screen` also accepts floats, and saves them as such
        return Screen(size_px, self.size_mm, self.name, self.distance_mm)


class SetupSchema(msgspec.Struct, frozen=True, kw_only=True):
    """A `Setup` in JSON."""

    method: str
    models: dict[str, str]
    frame_size_wh: tuple[_FrameLength, _FrameLength]
    camera: str | None

    @classmethod
    def from_setup(cls, setup: Setup) -> Self:
        """Return the schema of `setup`."""
        return cls(method=setup.method, models=setup.models, frame_size_wh=setup.frame_size_wh, camera=setup.camera)

    def to_setup(self) -> Setup:
        """Return the `Setup` that this schema describes."""
        width, height = self.frame_size_wh
        return Setup(self.method, self.models, (int(width), int(height)), self.camera)


class QualitySchema(msgspec.Struct, frozen=True, kw_only=True):
    """A `Quality` in JSON."""

    error_px: _ErrorValue
    error_percent: _ErrorValue
    error_deg: _ErrorValue | None
    target_count: _Count = msgspec.field(name="dots")
    validated: Flag

    @classmethod
    def from_quality(cls, quality: Quality) -> Self:
        """Return the schema of `quality`."""
        return cls(
            error_px=quality.error_px,
            error_percent=quality.error_percent,
            error_deg=quality.error_deg,
            target_count=quality.dots,
            validated=quality.validated,
        )

    def to_quality(self) -> Quality:
        """Return the `Quality` that this schema describes."""
        return Quality(self.error_px, self.error_percent, self.error_deg, self.target_count, bool(self.validated))


class ValidationTargetSchema(msgspec.Struct, frozen=True, kw_only=True):
    """A `ValidationSamples` in JSON, with its metrics. None replaces NaN."""

    target_px: tuple[Number, Number]
    accuracy_deg: _SavedMetric = None
    rms_s2s_deg: _SavedMetric = None
    std_deg: _SavedMetric = None
    data_loss_percent: _SavedMetric = None
    valid_hz: _SavedMetric = None
    times_s: Annotated[list[Number], msgspec.Meta(min_length=1)]
    gaze_px: list[tuple[Number, Number] | None]

    @classmethod
    def from_samples(cls, samples: ValidationSamples, metrics: DataQualityMetrics) -> Self:
        """Return the schema of `samples` and their `metrics`."""
        return cls(
            target_px=samples.target_px,
            times_s=samples.times_s.tolist(),
            gaze_px=[None if math.isnan(x) else (x, y) for x, y in samples.gaze_px.tolist()],
            **_serialize_metrics(metrics),
        )

    def to_samples(self) -> ValidationSamples:
        """Return the `ValidationSamples` that this schema describes."""
        if len(self.gaze_px) != len(self.times_s):
            raise ValueError(f"gaze_px must have the length of times_s, {len(self.times_s)}; got {len(self.gaze_px)}")
        gaze_px = np.array([point_px or (math.nan, math.nan) for point_px in self.gaze_px], float)
        return ValidationSamples(self.target_px, np.array(self.times_s, float), gaze_px)


class ValidationSchema(msgspec.Struct, frozen=True, kw_only=True):
    """A `Validation` in JSON. The metrics are saved for other programs, and are recomputed when it is loaded."""

    created: str
    screen: ScreenSchema
    distance_estimated: bool
    mean: Any = None  # the metrics by name
    targets: Annotated[list[ValidationTargetSchema], msgspec.Meta(min_length=1)] = msgspec.field(name="dots")

    @classmethod
    def from_validation(cls, validation: Validation, **subclass_fields: Any) -> Self:
        """Return the schema of `validation`."""
        return cls(
            created=validation.created,
            screen=ScreenSchema.from_screen(validation.screen),
            distance_estimated=validation.distance_estimated,
            mean=_serialize_metrics(validation.mean),
            targets=list(map(ValidationTargetSchema.from_samples, validation.samples, validation.by_dot, strict=True)),
            **subclass_fields,
        )

    def to_validation(self) -> Validation:
        """Return the `Validation` that this schema describes."""
        screen = self.screen.to_screen()
        if not screen.distance_mm:
            raise ValueError("the screen of a validation must have a distance_mm")
        samples = tuple(target.to_samples() for target in self.targets)
        validation = Validation(self.created, screen, self.distance_estimated, samples)
        to_bounded_array(validation.by_dot)  # raises if a metric overflows, as `valid_hz` does for tiny intervals
        return validation


def _serialize_metrics(metrics: DataQualityMetrics) -> dict[str, float | None]:
    """Return `metrics` by name. These names are both public attributes and documented keys."""
    return {name: None if math.isnan(value) else value for name, value in metrics._asdict().items()}
