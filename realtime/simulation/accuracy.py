"""Calibrate and track a simulated participant with the real models, and measure the error against ground truth."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...calibration import Profile, Screen, Target
from ...calibration.pursuit.path import PURSUIT_DURATION_S, PursuitPath
from ...calibration.target_patterns import build_target_sequence
from ..api import calibrate, track
from ..defaults import DEFAULT_ENGINE
from ..gaze.procedure.config import HEAD_STEP_DURATION_S
from .participant import SimulatedParticipant
from .sources import FRAME_RATE_HZ, SimulatedRecording

FRAMES_PER_TARGET = 40
TEST_TARGET_COUNT = 15
FRAMES_PER_TEST_TARGET = 16


@dataclass(frozen=True)
class AccuracyMetrics:
    """The mean error of single unsmoothed samples, at targets that were not part of the calibration."""

    error_px: float
    error_deg: float
    valid_fraction: float  # of frames; the invalid ones are blinks


def expand_to_frames(targets: Sequence[Target], screen: Screen) -> list[Target]:
    """Return the target of each frame of a simulated recording that shows `targets` in order."""
    frame_targets = []
    for target in targets:
        if target.pursuit:
            path = PursuitPath(screen)
            times_s = np.arange(round(PURSUIT_DURATION_S * FRAME_RATE_HZ)) / FRAME_RATE_HZ
            frame_targets += [target._replace(position_px=path.get_position(time_s)) for time_s in times_s]
        else:
            frame_count = round(HEAD_STEP_DURATION_S * FRAME_RATE_HZ) if target.moving else FRAMES_PER_TARGET
            frame_targets += [target] * frame_count
    return frame_targets


def calibrate_participant(
    participant: SimulatedParticipant,
    targets: int | Sequence[Target],
    *,
    head_step: bool = False,
    pursuit: bool = False,
    **calibrate_options: Any,
) -> Profile:
    """Return the profile from a simulated calibration with `targets`, which is a count or a list.

    `calibrate_options` are passed to `calibrate`.
    """
    screen = participant.screen
    sequence = build_target_sequence(targets, screen, head_step=head_step, pursuit=pursuit)
    frame_targets = expand_to_frames(sequence, screen)
    recording = SimulatedRecording(participant, frame_targets)
    return calibrate(recording, dict(enumerate(frame_targets)), screen, name="demo", **calibrate_options)


def move_participant(
    participant: SimulatedParticipant, shift_mm: Sequence[float] = (0, 0, 0), rotation_deg: Sequence[float] = (0, 0)
) -> SimulatedParticipant:
    """Return a shallow copy of `participant`, translated by `shift_mm` and rotated by `rotation_deg` (yaw, pitch)."""
    moved_participant = copy.copy(participant)
    moved_participant.head_position_mm = tuple(np.add(participant.head_position_mm, shift_mm).tolist())
    moved_participant.head_orientation_deg = tuple(np.add(participant.head_orientation_deg, rotation_deg).tolist())
    return moved_participant


def measure_accuracy(
    participant: SimulatedParticipant,
    profile: Profile,
    engine: str = DEFAULT_ENGINE,
    on_frame: Callable[[], object] = lambda: None,
) -> AccuracyMetrics:
    """Track `participant` with `profile` on a fixed set of random targets, and return the error."""
    targets_px = np.random.default_rng(0).uniform(0.05, 0.95, (TEST_TARGET_COUNT, 2)) * participant.screen.size_px
    frame_targets = [Target((x, y)) for x, y in targets_px.tolist() for _ in range(FRAMES_PER_TEST_TARGET)]
    recording = SimulatedRecording(participant, frame_targets)
    samples = []
    for sample in track(recording, profile, engine=engine):
        samples.append(sample)
        on_frame()
    valid_samples = [sample for sample in samples if sample.valid]
    predicted_px = np.array([(sample.x, sample.y) for sample in valid_samples], float)
    true_px = np.array([recording.true_gaze_px[sample.frame] for sample in valid_samples], float)
    cosines = (_compute_gaze_rays(participant, predicted_px) * _compute_gaze_rays(participant, true_px)).sum(axis=1)
    error_deg = np.degrees(np.arccos(cosines.clip(-1, 1))).mean()
    error_px = np.linalg.norm(predicted_px - true_px, axis=1).mean()
    return AccuracyMetrics(float(error_px), float(error_deg), len(valid_samples) / len(samples))


def _compute_gaze_rays(participant: SimulatedParticipant, gaze_px: np.ndarray) -> np.ndarray:
    """Return the (n, 3) unit vectors from the participant's head to the (n, 2) screen positions `gaze_px`."""
    screen = participant.screen
    head_x, head_y, distance_mm = participant.head_position_mm
    offsets_mm = (gaze_px / screen.size_px - (0.5, 0)) * screen.effective_size_mm - (-head_x, head_y)
    rays = np.column_stack([offsets_mm, np.full(len(gaze_px), distance_mm)])
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)
