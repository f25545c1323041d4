"""Conversion between a `Profile` and its JSON schema, with the consistency checks that a schema cannot express."""

from typing import Any

import numpy as np

from ...engines.common.json_files import convert_json
from ..capture_conditions import CaptureConditions
from ..features import ESTIMATE_NAMES, FIELD_NAMES, FeatureBatch
from ..model.gaze_model import MAPPING, GazeModel, fit_gaze_model
from ..model.inputs import INPUT_COUNT
from ..model.network import HIDDEN_UNIT_COUNT, NONLINEAR_INPUT_COUNT, Network
from ..model.regressor import Regressor
from ..optimizers import get_optimizer
from ..profile import Profile
from ..pursuit.result import Pursuit
from ..screen import Screen
from ..target_samples import Dot, select_training_dots
from .profile_migration import FIELD_COUNTS, migrate_rows
from .profile_schema import (
    PROFILE_FORMAT,
    PROFILE_VERSION,
    CaptureConditionsSchema,
    DotSchema,
    GazeModelHeaderSchema,
    GazeModelSchema,
    ProfileHeaderSchema,
    ProfileSchema,
    PursuitSchema,
    RegressorSchema,
)
from .schemas import QualitySchema, ScreenSchema, SetupSchema, ValidationSchema

_MIN_INTEROCULAR_DISTANCE = 1e-4  # in image diagonals
_MIN_POSITION_COUNT = 2


def serialize_profile(profile: Profile) -> ProfileSchema[GazeModelSchema]:
    """Return the schema of `profile`, in the current version."""
    return ProfileSchema(
        format=PROFILE_FORMAT,
        version=PROFILE_VERSION,
        name=profile.name,
        created=profile.created,
        screen=ScreenSchema.from_screen(profile.screen),
        setup=SetupSchema.from_setup(profile.setup),
        quality=QualitySchema.from_quality(profile.quality),
        gaze_model=_serialize_gaze_model(profile.gaze_model),
        field_names=FIELD_NAMES,
        dots=[_serialize_dot(dot) for dot in profile.dots],
        drift=_serialize_dot(profile.drift) if profile.drift else None,
        validation=ValidationSchema.from_validation(profile.validation) if profile.validation else None,
        pursuit=_serialize_pursuit(profile.pursuit) if profile.pursuit else None,
        conditions=_serialize_conditions(profile.conditions) if profile.conditions else None,
    )


def _serialize_dot(dot: Dot) -> DotSchema:
    return DotSchema(target_px=dot.target_px, validation=dot.validation, moving=dot.moving, rows=dot.rows.tolist())


def _serialize_pursuit(pursuit: Pursuit) -> PursuitSchema:
    segments = [_serialize_dot(segment) for segment in pursuit.segments]
    return PursuitSchema(status=pursuit.status, lag_s=pursuit.lag_s, segments=segments)


def _serialize_conditions(conditions: CaptureConditions) -> CaptureConditionsSchema:
    return CaptureConditionsSchema(
        lost_frame_fraction=conditions.lost_frame_fraction, face_brightness=conditions.face_brightness
    )


def _serialize_gaze_model(gaze_model: GazeModel) -> GazeModelSchema:
    regressors = [_serialize_regressor(regressor) if regressor else None for regressor in gaze_model.regressors]
    return GazeModelSchema(
        name=MAPPING, optimizer_name=gaze_model.optimizer_name, zoom=gaze_model.zoom, regressors=regressors
    )


def _serialize_regressor(regressor: Regressor) -> RegressorSchema:
    return RegressorSchema(
        center=regressor.center.tolist(),
        offset=regressor.offset.tolist(),
        hidden_weights=regressor.network.hidden_weights.tolist(),
        output_weights=regressor.network.output_weights.tolist(),
        cost=regressor.cost,
    )


def deserialize_profile(document: Any) -> Profile:
    """Return the profile in the parsed JSON `document`, refitting a gaze model that was saved under another `MAPPING`.

    Raises:
        ValueError: If `document` does not match the schema, or if its values are inconsistent.
    """
    if convert_json(document, ProfileHeaderSchema).gaze_model.name == MAPPING:
        schema = convert_json(document, ProfileSchema[GazeModelSchema], strict=False)
    else:
        schema = convert_json(document, ProfileSchema[GazeModelHeaderSchema], strict=False)
    version = schema.version
    if schema.field_names != FIELD_NAMES[: FIELD_COUNTS[version]]:
        raise ValueError(f"fields must list the {FIELD_COUNTS[version]} features of version {version}")

    screen = schema.screen.to_screen()
    dots = tuple(_deserialize_dot(dot, version) for dot in schema.dots)
    drift = _deserialize_dot(schema.drift, version) if schema.drift else None
    pursuit = _deserialize_pursuit(schema.pursuit, version) if schema.pursuit else None
    training_dots = select_training_dots(dots)
    position_count = len({dot.target_px for dot in training_dots})
    if position_count < _MIN_POSITION_COUNT:
        raise ValueError(f"dots must have rows at {_MIN_POSITION_COUNT} or more positions; got {position_count}")

    if isinstance(schema.gaze_model, GazeModelSchema):
        gaze_model = _deserialize_gaze_model(schema.gaze_model, screen)
        _check_drift(drift, gaze_model)
    else:
        segments = pursuit.segments if pursuit else ()
        gaze_model = fit_gaze_model([*training_dots, *segments], screen, schema.gaze_model.optimizer_name)
        _check_drift(drift, gaze_model)
        if drift:
            gaze_model = gaze_model.shift_to_target(drift)

    return Profile(
        name=schema.name,
        created=schema.created,
        setup=schema.setup.to_setup(),
        dots=dots,
        gaze_model=gaze_model,
        quality=schema.quality.to_quality(),
        drift=drift,
        validation=schema.validation.to_validation() if schema.validation else None,
        pursuit=pursuit,
        conditions=_deserialize_conditions(schema.conditions) if schema.conditions else None,
    )


def _check_drift(drift: Dot | None, gaze_model: GazeModel) -> None:
    if drift and not gaze_model.can_map(drift.rows):
        raise ValueError("drift must have a row in which a calibrated eye is visible")


def _deserialize_dot(schema: DotSchema, version: int) -> Dot:
    stored_rows = _convert_to_array(schema.rows, (len(schema.rows), FIELD_COUNTS[version]), "rows")
    rows = migrate_rows(stored_rows, version)
    _check_features(FeatureBatch(rows))
    return Dot(schema.target_px, rows, bool(schema.validation), bool(schema.moving))


def _check_features(features: FeatureBatch) -> None:
    if (features.interocular_distance < _MIN_INTEROCULAR_DISTANCE).any():
        raise ValueError(
            f"span must be at least {_MIN_INTEROCULAR_DISTANCE:g}; got {features.interocular_distance.min():g}"
        )
    for estimate_index, estimate_name in enumerate(ESTIMATE_NAMES):
        inverse_std = features.get_inverse_std(estimate_index)
        if not ((inverse_std > 0).all(axis=1) | (inverse_std == 0).all(axis=1)).all():
            raise ValueError(f"{estimate_name}_sureness_x and _y must both be positive, or both be 0")
    if not features.eye_visibility.any(axis=0).all():
        raise ValueError("every row must have a visible eye")


def _deserialize_pursuit(schema: PursuitSchema, version: int) -> Pursuit:
    segments = tuple(_deserialize_dot(segment, version) for segment in schema.segments)
    if bool(segments) != (schema.status == "used") or not all(len(segment.rows) for segment in segments):
        raise ValueError(f"pursuit segments are empty or do not match the status {schema.status!r}")
    return Pursuit(schema.status, schema.lag_s, segments)


def _deserialize_conditions(schema: CaptureConditionsSchema) -> CaptureConditions:
    return CaptureConditions(schema.lost_frame_fraction, schema.face_brightness)


def _deserialize_gaze_model(schema: GazeModelSchema, screen: Screen) -> GazeModel:
    regressors = tuple(_deserialize_regressor(regressor) if regressor else None for regressor in schema.regressors)
    if len(regressors) != len(ESTIMATE_NAMES) or not any(regressors):
        raise ValueError(f"regressors must have {len(ESTIMATE_NAMES)} entries, of which at least one is not null")
    get_optimizer(schema.optimizer_name)  # raises if the name is unknown
    return GazeModel(screen, schema.zoom, regressors, schema.optimizer_name)


def _deserialize_regressor(schema: RegressorSchema) -> Regressor:
    network = Network(
        _convert_to_array(schema.hidden_weights, (HIDDEN_UNIT_COUNT, NONLINEAR_INPUT_COUNT + 1), "hidden"),
        _convert_to_array(schema.output_weights, (2, HIDDEN_UNIT_COUNT + INPUT_COUNT + 1), "output"),
    )
    center = _convert_to_array(schema.center, (INPUT_COUNT,), "center")
    offset = _convert_to_array(schema.offset, (2,), "offset")
    return Regressor(center, offset, network, schema.cost)


def _convert_to_array(values: list[float] | list[list[float]], shape: tuple[int, ...], key: str) -> np.ndarray:
    try:
        return np.array(values, float).reshape(shape)
    except ValueError:
        raise ValueError(f"{key} must have the shape {shape}") from None
