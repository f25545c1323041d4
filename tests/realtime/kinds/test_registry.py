import json

import pytest
from eyecontact.engines import Model
from eyecontact.realtime import Frame, Result, detect
from eyecontact.realtime.kinds import find_kinds_with_option, infer_model_kind, list_kinds, load_kind
from eyecontact.realtime.pipeline import run_pipeline
from eyecontact.realtime.processor import HasMinScore
from support.gaze import SCREEN_CENTER_PX, create_fixation_pose
from support.media import InMemoryVideo, create_noise_image
from support.synthetic_keypoints import write_keypoint_model


@pytest.mark.parametrize(
    ("command", "expected_names"),
    [
        ("detect", "dogs eyes hands keypoints objects pith"),
        ("watch", "hands keypoints objects pith"),
        ("batch", "dogs eyes gaze hands keypoints objects pith"),
        ("bench", "dogs eyes gaze hands keypoints objects pith"),
    ],
)
def test_list_kinds_depends_on_command(command, expected_names):
    assert list_kinds(command) == tuple(expected_names.split())


@pytest.mark.parametrize("name", ["cats", "gaze"])
def test_detect_lists_kinds_when_name_is_unsupported(name):
    with pytest.raises(ValueError, match=f"dogs, eyes, hands.*got '{name}'"):
        detect(name, InMemoryVideo([]))


@pytest.mark.parametrize(
    ("option_name", "expected_names"),
    [("model", ("keypoints", "objects")), ("method", ("eyes",)), ("tolerance", ("dogs",)), ("profile", ("gaze",))],
)
def test_option_names_come_from_prepare(option_name, expected_names):
    assert find_kinds_with_option(option_name) == expected_names


def test_select_options_drops_options_of_other_kinds():
    assert load_kind("eyes").select_options(method="hough", tolerance=0.1) == {"method": "hough"}


def test_infer_model_kind_reads_card(tmp_path):
    assert infer_model_kind(write_keypoint_model(tmp_path / "model")) == "keypoints"
    assert infer_model_kind(Model.from_shipped("hands")) == "objects"


@pytest.mark.parametrize(("name", "is_adjustable"), [("hands", True), ("eyes", False)])
def test_factory_declares_adjustable_min_score(name, is_adjustable):
    assert isinstance(load_kind(name).prepare("cpu", 0.5), HasMinScore) == is_adjustable


def test_default_output_format_writes_json_lines(tmp_path):
    result = Result(Frame.from_bgr("test", 0, 0, create_noise_image(0)), [])
    with load_kind("hands").output_format.open_writer(tmp_path / "result.jsonl", None) as write_result:
        write_result(result)
        write_result(result)
    assert list(map(json.loads, (tmp_path / "result.jsonl").read_text().splitlines())) == [result.to_json()] * 2


def test_gaze_kind_writes_recording(simulated_participant, profile, tmp_path):
    kind = load_kind("gaze")
    source = InMemoryVideo([simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX))])
    (result,) = run_pipeline(source, kind.prepare("cpu", 0.5, profile=profile), keep_all=True)
    path = tmp_path / f"result{kind.output_format.suffix}"
    with kind.output_format.open_writer(path, "anna") as write_result:
        write_result(result)
    assert result.sample.valid
    assert path.read_text().splitlines()[1:] == [kind.output_format.format_result(result).strip()]
    assert json.loads((tmp_path / "result.csv.json").read_text())["participant"] == "anna"
