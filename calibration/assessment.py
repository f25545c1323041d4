"""The grade of a calibration, and the recommendations that would improve it most."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, override

import numpy as np

from .evaluation.cross_validation import compute_valid_gaze, predict_held_out_gaze
from .features import EYE_NAMES, FeatureBatch
from .model.geometry import compute_head_position_mm
from .profile import Profile
from .target_samples import MIN_LIVE_FRAME_COUNT, Dot

type Grade = Literal["good", "fair", "poor"]

MAX_GOOD_ERROR_PERCENT = 5.0  # of the diagonal: about 2 degrees on a laptop
MAX_RECOMMENDATION_COUNT = 2
REGION_SIZE_ERRORS = 3  # a square this many mean errors wide contains about 90% of the fixations on its center
MIN_ASSUMED_ERROR_PERCENT = 2.5  # a few targets directly after the calibration cannot establish a lower lasting error

MIN_FACE_BRIGHTNESS = 50
MIN_INTEROCULAR_DISTANCE_PX = 55
MAX_OCCLUDED_EYE_FRACTION = 0.25
MAX_LOST_FRAME_FRACTION = 0.2
MAX_HEAD_SHIFT_MM = 35
MAX_HEAD_ROTATION_DEG = 10
MAX_NOISE_PERCENT = 3.0  # of the diagonal
MAX_VERTICAL_ERROR_PERCENT = 3.0  # of the diagonal
MAX_VERTICAL_ERROR_RATIO = 2  # to the horizontal error
FULL_TARGET_COUNT = 9


@dataclass(frozen=True)
class Assessment:
    """The grade of a calibration, with text for the user. `str()` returns all of that text.

    Attributes:
        grade: "good", "fair" or "poor".
        suitability: A sentence that states what the accuracy is sufficient for.
        pursuit_summary: The result of the smooth-pursuit step, or None if the calibration had none.
        recommendations: At most two sentences, the most important first.
    """

    grade: Grade
    suitability: str
    pursuit_summary: str | None
    recommendations: tuple[str, ...]

    @property
    def headline(self) -> str:
        """Return the line that states the grade, without a final period."""
        return f"The calibration is {self.grade}"

    @property
    def details(self) -> list[str]:
        """Return the lines that follow the headline."""
        lines = [self.suitability]
        if self.pursuit_summary:
            lines.append(self.pursuit_summary)
        return lines + [f"Tip: {recommendation}" for recommendation in self.recommendations]

    @override
    def __str__(self) -> str:
        return "\n".join([f"{self.headline}.", *self.details])


class _Finding(NamedTuple):
    severity: float  # the measured value relative to its limit; above 1 is a problem
    recommendation: str


def assess_calibration(profile: Profile) -> Assessment:
    """Grade a calibration, and derive recommendations from its samples.

    Capture problems are listed first, since they cause the error patterns and more targets cannot compensate.

    Args:
        profile: The calibration to assess.

    Returns:
        The grade and at most two recommendations.
    """
    grade = _grade_error(profile)
    dots = [dot for dot in profile.dots if len(dot.rows)]
    recommendations = _rank_findings([*_check_image(profile, dots), *_check_head_motion(dots)])
    if profile.pursuit and profile.pursuit.status == "not_followed":
        recommendations.append("Keep your eyes on the moving dot for the whole of its path.")
    recommendations += _rank_findings([*_check_noise(profile, dots), *_check_vertical_error(profile, dots)])
    if grade == "poor" or (grade == "fair" and profile.pursuit and not recommendations):
        recommendations.append(
            "Look at the center of each dot until it moves on, with the camera on top of the screen."
        )
    recommendations += _recommend_more_targets(profile)
    return Assessment(
        grade=grade,
        suitability=_describe_suitability(profile, grade),
        pursuit_summary=str(profile.pursuit) if profile.pursuit else None,
        recommendations=tuple(recommendations[:MAX_RECOMMENDATION_COUNT]),
    )


def _grade_error(profile: Profile) -> Grade:
    if profile.quality.is_poor:
        return "poor"
    return "good" if profile.quality.error_percent <= MAX_GOOD_ERROR_PERCENT else "fair"


def _describe_suitability(profile: Profile, grade: Grade) -> str:
    if grade == "poor":
        return "It shows at best which side of the screen you look at."
    error_px = max(profile.quality.error_percent, MIN_ASSUMED_ERROR_PERCENT) / 100 * profile.screen.diagonal_px
    region_size_px = round(REGION_SIZE_ERRORS * error_px, -1)
    examples = "large buttons" if grade == "good" else "windows"
    return f"It can tell apart areas about {region_size_px:.0f} px wide, such as {examples}."


def _rank_findings(findings: Sequence[_Finding]) -> list[str]:
    return [finding.recommendation for finding in sorted(findings, reverse=True) if finding.severity > 1]


def _check_image(profile: Profile, dots: Sequence[Dot]) -> Iterator[_Finding]:
    features = FeatureBatch(np.vstack([dot.rows for dot in dots]))
    interocular_px = float(np.median(features.interocular_distance)) * math.hypot(*profile.setup.frame_size_wh)
    yield _Finding(
        MIN_INTEROCULAR_DISTANCE_PX / interocular_px,
        f"Sit closer, or use a larger --camera-size: your eyes were only {interocular_px:.0f} px apart in the image.",
    )
    occluded_fractions = 1 - features.eye_visibility.mean(axis=1)
    for eye_name, fraction in zip(EYE_NAMES, occluded_fractions, strict=True):
        yield _Finding(
            fraction / MAX_OCCLUDED_EYE_FRACTION,
            f"Keep hair and reflections off your {eye_name} eye: it was hidden in {fraction:.0%} of the frames.",
        )
    if profile.conditions:
        yield _Finding(
            MIN_FACE_BRIGHTNESS / max(profile.conditions.face_brightness, 1),
            "Put a light in front of you: the image of your face was underexposed.",
        )
        lost_fraction = profile.conditions.lost_frame_fraction
        yield _Finding(
            lost_fraction / MAX_LOST_FRAME_FRACTION,
            f"Face the camera with your eyes open: they could not be measured in {lost_fraction:.0%} of the frames.",
        )


def _check_head_motion(dots: Sequence[Dot]) -> Iterator[_Finding]:
    if any(dot.moving for dot in dots):  # the head step calibrates for head motion
        return
    median_rows = np.array([np.median(dot.rows, axis=0) for dot in dots])
    shift_mm = _compute_max_deviation(compute_head_position_mm(median_rows))
    facing_rad = np.arcsin(FeatureBatch(median_rows).facing.clip(-1, 1))
    rotation_deg = math.degrees(_compute_max_deviation(facing_rad))
    yield max(
        _Finding(shift_mm / MAX_HEAD_SHIFT_MM, f"Keep your head still: it moved by {shift_mm / 10:.0f} cm."),
        _Finding(
            rotation_deg / MAX_HEAD_ROTATION_DEG,
            f"Move your eyes and keep your head still: it turned by {rotation_deg:.0f} degrees.",
        ),
    )


def _compute_max_deviation(points: np.ndarray) -> float:
    return float(np.linalg.norm(points - np.median(points, axis=0), axis=1).max())


def _check_noise(profile: Profile, dots: Sequence[Dot]) -> Iterator[_Finding]:
    samples_px = [compute_valid_gaze(dot, profile.gaze_model) for dot in dots if not dot.moving]
    stds_px = [math.sqrt(gaze_px.var(axis=0).sum()) for gaze_px in samples_px if len(gaze_px) >= MIN_LIVE_FRAME_COUNT]
    if stds_px:
        noise_px = float(np.median(stds_px))
        yield _Finding(
            100 * noise_px / profile.screen.diagonal_px / MAX_NOISE_PERCENT,
            f"Add light, and clean the lens: the gaze scattered by {noise_px:.0f} px on a dot.",
        )


def _check_vertical_error(profile: Profile, dots: Sequence[Dot]) -> Iterator[_Finding]:
    evaluated_dots = [dot for dot in dots if dot.validation] or dots
    gaze_px = predict_held_out_gaze(evaluated_dots, profile.gaze_model, profile.pursuit_segments)
    errors_px = abs(gaze_px - np.array([dot.target_px for dot in evaluated_dots]))
    errors_px = errors_px[np.isfinite(errors_px[:, 0])]
    if not len(errors_px):
        return
    horizontal_px, vertical_px = errors_px.mean(axis=0).tolist()
    if vertical_px > MAX_VERTICAL_ERROR_RATIO * horizontal_px:
        yield _Finding(
            100 * vertical_px / profile.screen.diagonal_px / MAX_VERTICAL_ERROR_PERCENT,
            "Raise the screen so that the camera is at eye level, and do not squint: most of the error is vertical.",
        )


def _recommend_more_targets(profile: Profile) -> list[str]:
    recommendations = []
    target_count = len({dot.target_px for dot in profile.dots if not (dot.validation or dot.moving)})
    if target_count < FULL_TARGET_COUNT and not profile.pursuit_segments:
        recommendations.append(f"Calibrate on {FULL_TARGET_COUNT} dots (--points 9): there were only {target_count}.")
    if profile.pursuit is None:
        recommendations.append("Add the moving dot (--pursuit, or + pursuit in the menu), which takes 20 s more.")
    return recommendations
