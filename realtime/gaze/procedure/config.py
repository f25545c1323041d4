"""The settings of a live calibration, and the plan that a procedure executes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Self

from ....calibration import Dot, Profile, Screen, Setup, Target, fit_profile
from ....calibration.drift import apply_drift_correction
from ....calibration.profile_checks import check_setup
from ....calibration.storage.target_files import read_target_list
from ....calibration.target_patterns import build_target_sequence, get_screen_center
from ...defaults import DEFAULT_BACKGROUND, DEFAULT_TARGET_COUNT, DEFAULT_TARGET_DURATION_S, DEFAULT_TRAINER

TRANSITION_DURATION_S = 0.4  # from one target to the next; these frames are not sampled
DRIFT_CORRECTION_DURATION_S = 2.0  # including the transition
HEAD_STEP_INSTRUCTION_S = 6.0  # before the head movements are sampled
HEAD_STEP_DURATION_S = 12.0
PURSUIT_INSTRUCTION_S = 4.0  # before the pursuit target starts to move


class ProcedureKind(Enum):
    """A procedure that a window can be asked to run when it opens."""

    CALIBRATION = auto()
    DRIFT_CORRECTION = auto()


@dataclass(frozen=True, kw_only=True)
class CalibrationConfig:
    """The settings of a calibration in a window.

    Attributes:
        monitor: The monitor's number, counted from 1, or its name. None is the primary monitor.
        screen_mm: The screen's physical size, in place of the size that the monitor reports.
        target_count: The number of targets in the standard pattern.
        targets_path: A CSV file of targets to show instead of the standard pattern.
        head_step: Whether to add a target during which the head moves.
        pursuit: Whether to add a smooth-pursuit target.
        self_paced: Whether each target waits for a key press or a click.
        target_duration_s: How long each static target is sampled.
        background_color: The color behind the targets. The default is gray, because white reflects in glasses.
    """

    monitor: str | None = None
    screen_mm: tuple[float, float] | None = None
    target_count: int = DEFAULT_TARGET_COUNT
    targets_path: Path | None = None
    head_step: bool = False
    pursuit: bool = False
    self_paced: bool = False
    target_duration_s: float = DEFAULT_TARGET_DURATION_S
    background_color: str = DEFAULT_BACKGROUND

    def create_targets(self, screen: Screen) -> list[Target]:
        """Return the targets on `screen` in presentation order. Raise CalibrationError for an invalid target file."""
        static_targets = read_target_list(self.targets_path, screen) if self.targets_path else self.target_count
        return build_target_sequence(static_targets, screen, head_step=self.head_step, pursuit=self.pursuit)


@dataclass(frozen=True)
class ProcedurePlan:
    """The targets that a live procedure shows, and the function that turns their samples into a profile.

    Attributes:
        self_paced: Whether each target waits for `CalibrationProcedure.advance_stage`.
        targets_only: Whether to skip the positioning before the targets and the review after them.
    """

    screen: Screen
    targets: Sequence[Target]
    fit_profile: Callable[[list[Dot], Setup], Profile]
    target_duration_s: float = DEFAULT_TARGET_DURATION_S
    self_paced: bool = False
    targets_only: bool = False

    @classmethod
    def create_calibration(
        cls,
        name: str,
        screen: Screen,
        targets: Sequence[Target],
        trainer: str = DEFAULT_TRAINER,
        target_duration_s: float = DEFAULT_TARGET_DURATION_S,
        *,
        self_paced: bool = False,
    ) -> Self:
        """Return a plan that fits a new profile called `name` with the optimizer `trainer`."""

        def fit_new_profile(target_samples: list[Dot], setup: Setup) -> Profile:
            return fit_profile(name, target_samples, screen, setup, trainer)

        return cls(screen, targets, fit_new_profile, target_duration_s, self_paced)

    @classmethod
    def create_drift_correction(cls, profile: Profile, *, self_paced: bool = False) -> Self:
        """Return a plan that corrects the drift of `profile` with one target at the screen's center."""

        def correct_profile(target_samples: list[Dot], setup: Setup) -> Profile:
            check_setup(profile, setup)
            return apply_drift_correction(profile, target_samples[0])

        targets = [Target(get_screen_center(profile.screen))]
        target_duration_s = DRIFT_CORRECTION_DURATION_S - TRANSITION_DURATION_S
        return cls(profile.screen, targets, correct_profile, target_duration_s, self_paced, targets_only=True)
