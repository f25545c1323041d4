from eyecontact.calibration import Target, calibration_targets, validation_targets
from eyecontact.calibration.target_patterns import build_target_sequence
from support.gaze import SCREEN


def test_validation_targets_are_in_no_calibration_pattern():
    assert not set(validation_targets(SCREEN)) & {*calibration_targets(9, SCREEN), *calibration_targets(4, SCREEN)}


def test_target_sequence_appends_head_step_and_unused_validation_targets():
    positions_px = [(160, 90), (1440, 90), (432, 270), (1440, 810), (160, 90)]
    targets = build_target_sequence(list(map(Target, positions_px)), SCREEN, head_step=True)
    assert [target.position_px for target in targets[:6]] == [*positions_px, (800, 450)]
    assert [target.role for target in targets] == ["calibration"] * 5 + ["head"] + ["validation"] * 3
