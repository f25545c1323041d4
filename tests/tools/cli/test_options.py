"""The choices, limits and defaults of the options are those of the library."""

import dataclasses

import pytest
from eyecontact.calibration.optimizers import DEFAULT_OPTIMIZER, OPTIMIZERS
from eyecontact.calibration.screen import MAX_LENGTH_MM, MAX_LENGTH_PX, MIN_LENGTH_MM, MIN_LENGTH_PX
from eyecontact.realtime.defaults import DEFAULT_METHOD
from eyecontact.realtime.dogs.trigger import CaptureSettings
from eyecontact.realtime.eyes.methods import METHODS
from eyecontact.realtime.gaze.procedure.config import CalibrationConfig
from eyecontact.realtime.pointer.settings import DWELL_STEPS_S, HEAD_SPEED_STEPS, PointerSettings
from eyecontact.realtime.sources.camera import PHOTO_SIZE_WH
from eyecontact.tools.cli import main
from eyecontact.tools.cli.options import format_size
from eyecontact.tools.keypoints.frame_selection import SELECTION_METHODS
from eyecontact.tools.training.detection.config import DetectorConfig
from eyecontact.tools.training.keypoints.config import KeypointTrainingConfig


def get_command(command_line):
    command = main
    for name in command_line.split():
        command = command.commands[name]
    return command


def get_option(command_line, flag):
    return next(option for option in get_command(command_line).params if flag in option.opts)


@pytest.mark.parametrize(
    ("command_line", "flag", "expected_choices", "expected_default"),
    [
        ("calibrate", "--method", METHODS, DEFAULT_METHOD),
        ("calibrate", "--trainer", OPTIMIZERS, DEFAULT_OPTIMIZER),
        ("keypoints new", "--pick", SELECTION_METHODS, "kmeans"),
    ],
)
def test_option_choices_match_library(command_line, flag, expected_choices, expected_default):
    option = get_option(command_line, flag)
    assert list(option.type.choices) == list(expected_choices)
    assert option.default == expected_default


@pytest.mark.parametrize(
    ("command_line", "args", "config_type"),
    [
        ("calibrate", [], CalibrationConfig),
        ("dogs", [], CaptureSettings),
        ("train", ["data", "--out", "model"], DetectorConfig),
        ("keypoints train", ["project", "--out", "model"], KeypointTrainingConfig),
    ],
)
def test_option_defaults_match_config_defaults(command_line, args, config_type):
    values = get_command(command_line).make_context(command_line, args.copy()).params
    assert config_type(**{field.name: values[field.name] for field in dataclasses.fields(config_type)}) == config_type()


@pytest.mark.parametrize(
    ("flag", "steps", "default"),
    [
        ("--dwell", DWELL_STEPS_S, PointerSettings().dwell_s),
        ("--head-speed", HEAD_SPEED_STEPS, PointerSettings().head_speed),
    ],
)
def test_pointer_option_range_matches_settings(flag, steps, default):
    option = get_option("pointer", flag)
    assert (option.type.min, option.type.max) == (steps[0], steps[-1])
    assert f"[at first: {default:g}]" in option.help


def test_pause_key_help_matches_settings():
    assert f"[at first: {PointerSettings().pause_key}]" in get_option("pointer", "--pause-key").help


def test_dog_camera_size_help_matches_library():
    assert format_size(PHOTO_SIZE_WH) in get_option("dogs", "--camera-size").help


@pytest.mark.parametrize(
    ("flag", "limits"), [("--screen", (MIN_LENGTH_PX, MAX_LENGTH_PX)), ("--screen-mm", (MIN_LENGTH_MM, MAX_LENGTH_MM))]
)
def test_screen_size_limits_match_library(flag, limits):
    size_type = get_option("calibrate", flag).type
    assert (size_type.min_side, size_type.max_side) == limits
