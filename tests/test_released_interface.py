"""The commands, flags and Python names that the documentation of version 0.4.0 shows."""

import importlib
import inspect
import json

import pytest
from eyecontact.tools.cli import main
from support.released import RELEASED_DIRECTORY

COMMAND_FLAGS = json.loads((RELEASED_DIRECTORY / "commands.json").read_bytes())
EXPORTS = {
    "realtime": """
        Detection Dog Dogs Experiment Face Frame Gaze GazeSample NoCameraError Object OutputError Photo Pipeline Pose
        Poses Recording Result Source SourceError calibrate correct_drift detect list_cameras open_source
        photograph_dogs track track_frames
    """,
    "calibration": """
        CalibrationError Dot Participant Profile ProfileError ProfileStore Quality Screen Setup Target Validation
        calibration_targets fit_profile load_profile read_targets save_profile validation_targets
    """,
    "engines": "ENGINE_NAMES Engine EngineError Model open_engine",
}
PARAMETERS = {
    "realtime.track": "source profile engine keep_all",
    "realtime.track_frames": "source profile engine keep_all",
    "realtime.detect": "kind source min_score engine keep_all",
    "realtime.photograph_dogs": "source out on_frame engine",
    "realtime.calibrate": "source targets screen name method trainer engine",
    "realtime.correct_drift": "source profile at_px engine",
    "realtime.Recording": "path overwrite",
    "realtime.Experiment": "participant screen study source lsl engine",
    "realtime.Experiment.calibrate": "show dots dot_s",
    "realtime.Experiment.validate": "show dots dot_s",
    "realtime.Experiment.correct_drift": "show at",
    "realtime.Experiment.mark": "text",
    "realtime.Experiment.trial": "name stimulus box areas",
    "calibration.Screen": "size_mm distance_mm",
    "calibration.save_profile": "profile path",
}
MEMBERS = {
    "realtime.GazeSample": "frame time_s valid status x y smooth_x smooth_y in_range confidence blink",
    "realtime.Gaze": "sample frame objects subject way_back",
    "realtime.Result": "frame objects to_json",
    "realtime.Dogs": "all_facing missing",
    "realtime.Poses": "confidence maps",
    "realtime.Face": "score box points eyes_open head_deg",
    "realtime.Dog": "score box points facing pose turn identity",
    "realtime.Object": "score box points label identity",
    "realtime.Pose": "score box points confidence second_animal",
    "realtime.Photo": "path taken source frame time_s quality",
    "realtime.Frame": "index time_s grey bgr captured_at",
    "realtime.Source": "frames",
    "calibration.Profile": "quality",
    "calibration.Validation": "mean by_dot",
    "engines.Engine": "run run_many close",
}


def resolve_name(dotted_name):
    package_name, *attribute_names = dotted_name.split(".")
    value = importlib.import_module(f"eyecontact.{package_name}")
    for attribute_name in attribute_names:
        value = getattr(value, attribute_name)
    return value


@pytest.mark.parametrize("command_name", COMMAND_FLAGS)
def test_command_keeps_flags_and_choices(command_name):
    command = main
    for word in command_name.split():
        command = command.commands[word]
    options = {flag: option for option in command.params for flag in option.opts + option.secondary_opts}
    for flag, expected_choices in COMMAND_FLAGS[command_name].items():
        assert set(expected_choices) <= set(getattr(options[flag].type, "choices", ()))


@pytest.mark.parametrize("package_name", EXPORTS)
def test_package_keeps_exports(package_name):
    package = resolve_name(package_name)
    assert set(EXPORTS[package_name].split()) <= set(package.__all__)
    assert all(hasattr(package, name) for name in package.__all__)


@pytest.mark.parametrize("dotted_name", PARAMETERS)
def test_callable_keeps_parameters(dotted_name):
    assert set(PARAMETERS[dotted_name].split()) <= set(inspect.signature(resolve_name(dotted_name)).parameters)


@pytest.mark.parametrize("dotted_name", MEMBERS)
def test_class_keeps_members(dotted_name):
    released_class = resolve_name(dotted_name)
    member_names = {*dir(released_class), *inspect.signature(released_class).parameters}
    assert set(MEMBERS[dotted_name].split()) <= member_names
