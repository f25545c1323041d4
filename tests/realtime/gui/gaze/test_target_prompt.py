import math

import pytest
from eyecontact.calibration.target_patterns import build_target_sequence
from eyecontact.realtime.gaze.procedure.config import ProcedurePlan
from eyecontact.realtime.gaze.procedure.stages import TargetStage
from eyecontact.realtime.gui.gaze.target_prompt import (
    REMINDER_DELAY_S,
    SELF_PACED_PROMPT,
    compute_prompt_position,
    format_target_prompt,
)
from PySide6.QtCore import QPoint, QSize
from support.gaze import SCREEN, SCREEN_CENTER_PX


@pytest.mark.parametrize(
    ("target_index", "sampling_starts_at", "now", "expected_prompt"),
    [
        (0, math.inf, 1, SELF_PACED_PROMPT),
        (0, 0.5, 1, ""),
        (1, math.inf, 1, ""),
        (1, math.inf, REMINDER_DELAY_S + 1, SELF_PACED_PROMPT),
    ],
    ids=["first-target", "sampling", "later-target", "reminder"],
)
def test_format_target_prompt_for_self_paced_plan(target_index, sampling_starts_at, now, expected_prompt):
    plan = ProcedurePlan.create_calibration("lab", SCREEN, build_target_sequence(4, SCREEN), self_paced=True)
    stage = TargetStage(plan.targets[target_index], SCREEN_CENTER_PX, 0, sampling_starts_at, 1)
    assert format_target_prompt(stage, plan, now) == expected_prompt


@pytest.mark.parametrize(
    ("target_xy", "expected_xy"), [((500, 300), (300, 366)), ((50, 40), (10, 106)), ((950, 560), (590, 434))]
)
def test_compute_prompt_position_stays_inside_window(target_xy, expected_xy):
    assert compute_prompt_position(QPoint(*target_xy), QSize(400, 60), QSize(1000, 600)).toTuple() == expected_xy
