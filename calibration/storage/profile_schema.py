"""The JSON schema of a profile, for every version. Field names are keys in saved files.

Each version only added keys, which have defaults here, and feature columns, which `profile_migration` derives.
"""

from typing import Annotated

import msgspec

from ..optimizers import DEFAULT_OPTIMIZER
from ..pursuit.result import PursuitStatus
from .schemas import MAX_PROFILE_MAGNITUDE, Flag, QualitySchema, ScreenSchema, SetupSchema, ValidationSchema

PROFILE_FORMAT = "eyecontact-profile"
PROFILE_VERSION = 3
_MIN_ZOOM = 0.01

type _Value = Annotated[float, msgspec.Meta(gt=-MAX_PROFILE_MAGNITUDE, lt=MAX_PROFILE_MAGNITUDE)]


class DotSchema(msgspec.Struct, frozen=True, kw_only=True):
    """A `Dot` in JSON."""

    target_px: tuple[_Value, _Value]
    validation: Flag
    moving: Flag = False
    rows: list[list[_Value]]


class PursuitSchema(msgspec.Struct, frozen=True, kw_only=True):
    """A `Pursuit` in JSON."""

    status: PursuitStatus
    lag_s: _Value | None
    segments: list[DotSchema]


class CaptureConditionsSchema(msgspec.Struct, frozen=True, kw_only=True):
    """A `CaptureConditions` in JSON."""

    lost_frame_fraction: float
    face_brightness: float


class RegressorSchema(msgspec.Struct, frozen=True, kw_only=True):
    """A `Regressor` in JSON."""

    center: list[_Value]
    offset: list[_Value]
    hidden_weights: list[list[_Value]] = msgspec.field(name="hidden")
    output_weights: list[list[_Value]] = msgspec.field(name="output")
    cost: _Value


class GazeModelHeaderSchema(msgspec.Struct, frozen=True, kw_only=True):
    """The keys that a gaze model has regardless of the `MAPPING` under which it was saved."""

    name: str | None
    optimizer_name: str = msgspec.field(name="trainer", default=DEFAULT_OPTIMIZER)


class GazeModelSchema(GazeModelHeaderSchema, frozen=True, kw_only=True):
    """A `GazeModel` in JSON, whose `name` is the current `MAPPING`."""

    zoom: Annotated[float, msgspec.Meta(ge=_MIN_ZOOM, lt=MAX_PROFILE_MAGNITUDE)]
    regressors: list[RegressorSchema | None]


class ProfileSchema[GazeModelT: GazeModelHeaderSchema](msgspec.Struct, frozen=True, kw_only=True):
    """A `Profile` in JSON. The weights of another `MAPPING` have an unknown layout, so only its header is read."""

    format: str
    version: Annotated[int, msgspec.Meta(ge=1, le=PROFILE_VERSION)]
    name: str
    created: str
    screen: ScreenSchema
    setup: SetupSchema
    quality: QualitySchema
    gaze_model: GazeModelT = msgspec.field(name="mapping")
    field_names: tuple[str, ...] = msgspec.field(name="fields")
    dots: list[DotSchema]
    drift: DotSchema | None = None
    validation: ValidationSchema | None = None
    pursuit: PursuitSchema | None = None
    conditions: CaptureConditionsSchema | None = None


class ProfileHeaderSchema(msgspec.Struct, frozen=True):
    """The part of a profile that selects the type argument of `ProfileSchema`."""

    gaze_model: GazeModelHeaderSchema = msgspec.field(name="mapping")
