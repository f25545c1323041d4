"""The live calibration as a state machine. It has no dependency on a window.

POSITIONING -> AWAITING_RESTART -> COLLECTING -> REVIEWING
                      ^                              |
                      +------- repeat_targets -------+
"""

import dataclasses
import math
from collections import deque
from enum import Enum, auto

import numpy as np

from ....calibration import CalibrationError, Target
from ....calibration.evaluation.cross_validation import find_failed_dots, predict_held_out_gaze
from ....calibration.evaluation.outlier_detection import OutlierTargetError
from ....calibration.pursuit.path import PURSUIT_DURATION_S, PursuitPath
from ....calibration.target_patterns import get_screen_center
from ....calibration.target_samples import MIN_LIVE_FRAME_COUNT
from ...frames import Frame, Point
from ..positioning import get_positioning_hint
from ..tracker import GazeTracker
from ..types import Gaze
from .config import (
    HEAD_STEP_DURATION_S,
    HEAD_STEP_INSTRUCTION_S,
    PURSUIT_INSTRUCTION_S,
    TRANSITION_DURATION_S,
    ProcedurePlan,
)
from .sample_collector import SampleCollector
from .stages import PositioningStage, ReviewStage, Stage, TargetStage
from .video_recorder import CalibrationVideoRecorder

POSITIONING_HOLD_S = 2.0  # the targets start after this long in a good position
BLINK_TOLERANCE_S = 0.4  # a shorter interruption does not reset the hold time


class ProcedureState(Enum):
    """The state that determines how a `CalibrationProcedure` handles a result."""

    POSITIONING = auto()
    AWAITING_RESTART = auto()  # results from before the tracker's restart are skipped
    COLLECTING = auto()
    REVIEWING = auto()  # results are ignored, and no video is recorded


class CalibrationProcedure:
    """A live calibration, validation or drift correction, driven by the tracker's results.

    Attributes:
        state: The current state.
        stage: What to draw. It is replaced and never mutated, so any thread may read it.
    """

    def __init__(
        self, tracker: GazeTracker, plan: ProcedurePlan, video_recorder: CalibrationVideoRecorder | None = None
    ) -> None:
        self.plan = plan
        self.state = ProcedureState.AWAITING_RESTART if plan.targets_only else ProcedureState.POSITIONING
        self.stage: Stage = PositioningStage()
        self._tracker = tracker
        self._video_recorder = video_recorder
        self._collector = SampleCollector()
        self._remaining_targets = deque(plan.targets)
        self._targets_by_frame: dict[int, Target] = {}
        self._frame_index = 0  # counts the frames of the calibration video
        self._target_start_index = 0
        self._good_position_since: float | None = None
        self._bad_position_since: float | None = None
        self._confirmed_stage: Stage | None = None

    def start(self) -> None:
        """Restart the tracker. Call this once every result reaches `process_result`, which waits for the restart."""
        self._tracker.restart_tracking(None, same_person=self.plan.targets_only)

    def process_result(self, result: Gaze) -> None:
        """Advance the procedure by one frame."""
        previous_stage = self.stage
        match self.state:
            case ProcedureState.POSITIONING:
                self._update_positioning(result)
            case ProcedureState.AWAITING_RESTART:
                self._await_restart(result)
            case ProcedureState.COLLECTING:
                self._collect_sample(result)
            case ProcedureState.REVIEWING:
                pass
        # A frame that changes the stage has no target, and the eyes are moving, so writing a file delays no sample.
        if self.stage is not previous_stage and self._video_recorder and self._video_recorder.frame_count:
            self._video_recorder.save_targets(self._targets_by_frame, self.plan.screen)

    def advance_stage(self) -> None:
        """End the positioning, or start sampling a self-paced target."""
        self._confirmed_stage = self.stage
        if self.state is ProcedureState.POSITIONING:
            self.state = ProcedureState.AWAITING_RESTART
            self._tracker.restart_tracking(None)  # a replay of the saved video also starts from a new tracker

    def repeat_targets(self) -> None:
        """From the review, repeat the rejected targets and a missed pursuit; if there are none, repeat all targets."""
        review = self.stage
        if self.state is not ProcedureState.REVIEWING or not isinstance(review, ReviewStage):
            return
        repeated_targets = {review.targets[index] for index in review.rejected_indices}
        if review.missed_pursuit:
            repeated_targets |= {target for target in self.plan.targets if target.pursuit}
        repeated_targets = repeated_targets or set(self.plan.targets)
        repeats_pursuit = any(target.pursuit for target in repeated_targets)

        def is_repeated(target: Target) -> bool:
            # A sampled pursuit target has a different position in each frame, so it equals no target of the plan.
            return repeats_pursuit if target.pursuit else target in repeated_targets

        self._targets_by_frame = {
            index: target for index, target in self._targets_by_frame.items() if not is_repeated(target)
        }
        self._remaining_targets.extend(target for target in self.plan.targets if target in repeated_targets)
        self.state = ProcedureState.AWAITING_RESTART
        self._tracker.restart_tracking(None, same_person=True)

    def close(self) -> None:
        """Complete the calibration video, if there is one. May raise OutputError."""
        if self._video_recorder:
            self._video_recorder.close(self._targets_by_frame, self.plan.screen)

    def _update_positioning(self, result: Gaze) -> None:
        hint = get_positioning_hint(result)
        now = result.frame.captured_at
        if hint:
            self._bad_position_since = self._bad_position_since or now
            if self._good_position_since and now - self._bad_position_since < BLINK_TOLERANCE_S:
                return
            self._good_position_since = None
            progress = 0
        else:
            self._bad_position_since = None
            self._good_position_since = self._good_position_since or now
            progress = min(1, (now - self._good_position_since) / POSITIONING_HOLD_S)
        self.stage = PositioningStage(hint, progress)
        if progress == 1:
            self.advance_stage()

    def _await_restart(self, result: Gaze) -> None:
        if result.is_after_restart and result.profile is None:
            self.state = ProcedureState.COLLECTING
            screen_center = get_screen_center(self.plan.screen)
            self._show_target(self._remaining_targets.popleft(), screen_center, result.frame.captured_at)
            self._record_frame(result.frame)

    def _collect_sample(self, result: Gaze) -> None:
        stage = self.stage
        assert isinstance(stage, TargetStage)
        frame = result.frame
        now = frame.captured_at
        previous_frame_was_sampled = self._frame_index - 1 in self._targets_by_frame
        if not frame.has_signal:  # the target starts again when the camera is back
            self._discard_current_target_samples()
            self._show_target(stage.target, stage.target.position_px, now)
        elif stage is self._confirmed_stage and now < stage.sampling_starts_at:
            sampling_starts_at = max(now, stage.shown_at + TRANSITION_DURATION_S)
            self.stage = dataclasses.replace(stage, sampling_starts_at=sampling_starts_at)
        elif now < stage.sampling_starts_at + stage.duration_s or not previous_frame_was_sampled:
            if now >= stage.sampling_starts_at:
                self._collector.add_result(self._frame_index, result)
                self._targets_by_frame[self._frame_index] = stage.locate_target(now)
        elif self._remaining_targets:
            self._show_target(self._remaining_targets.popleft(), stage.target.position_px, now)
        else:
            review = self._create_review(frame)
            self.state = ProcedureState.REVIEWING
            self.stage = review
            frame = frame.create_blank_copy()  # makes a replay redetect the face too, if targets are repeated
        self._record_frame(frame)

    def _discard_current_target_samples(self) -> None:
        self._targets_by_frame = {
            index: target for index, target in self._targets_by_frame.items() if index < self._target_start_index
        }

    def _record_frame(self, frame: Frame) -> None:
        if self._video_recorder:
            self._video_recorder.write(frame)
        self._frame_index += 1

    def _show_target(self, target: Target, previous_px: Point, now: float) -> None:
        path = None
        if target.pursuit:
            delay_s = PURSUIT_INSTRUCTION_S
            duration_s = PURSUIT_DURATION_S
            path = PursuitPath(self.plan.screen)
        elif target.moving:
            delay_s = HEAD_STEP_INSTRUCTION_S
            duration_s = HEAD_STEP_DURATION_S
        else:
            delay_s = TRANSITION_DURATION_S
            duration_s = self.plan.target_duration_s
        sampling_starts_at = math.inf if self.plan.self_paced else now + delay_s
        self.stage = TargetStage(target, previous_px, now, sampling_starts_at, duration_s, path)
        self._target_start_index = self._frame_index

    def _create_review(self, frame: Frame) -> ReviewStage:
        setup = self._tracker.get_setup(frame)
        try:
            profile = self._collector.fit_profile(
                self._targets_by_frame, lambda target_samples: self.plan.fit_profile(target_samples, setup)
            )
        except CalibrationError as error:
            outliers = [Target.from_dot(dot) for dot in error.dots] if isinstance(error, OutlierTargetError) else []
            gaze_px = np.full((len(outliers), 2), np.nan)
            return ReviewStage(None, str(error), outliers, gaze_px, list(range(len(outliers))))
        if self.plan.targets_only:
            return ReviewStage(profile, None, [], np.zeros((0, 2)), [])
        targets = [Target.from_dot(dot) for dot in profile.dots]
        gaze_px = predict_held_out_gaze(profile.dots, profile.gaze_model, profile.pursuit_segments)
        rejected_indices = find_failed_dots(profile.dots, gaze_px, profile.screen.diagonal_px, MIN_LIVE_FRAME_COUNT)
        return ReviewStage(profile, None, targets, gaze_px, rejected_indices)
