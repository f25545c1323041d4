import json

import numpy as np
import pytest
from eyecontact.engines import EngineError, Model, open_engine

SHIPPED_NAMES = ["dog_detector", "dog_net", "eye_net", "face_detector", "face_tracker", "hands", "pith", "pupil"]
DETECTOR_CARD = {"version": 1, "labels": ["hand"], "points": []}
KEYPOINT_CARD = {"version": 1, "kind": "keypoints", "points": ["a", "b"], "spans": [[0, 5], [5, 0]], "quorum": 2}


def write_card(directory, document):
    (directory / "card.json").write_text(json.dumps(document))
    return Model(directory)


def test_list_shipped_returns_every_network():
    assert Model.list_shipped() == list(map(Model.from_shipped, SHIPPED_NAMES))


@pytest.mark.parametrize("name", SHIPPED_NAMES)
def test_shipped_model_matches_signature_in_card(name):
    model = Model.from_shipped(name)
    with open_engine(model) as engine:
        assert engine.input_shape == model.load_card().input_shape
        outputs = engine.run(np.zeros(engine.input_shape, np.float32))
    assert len(outputs) == len(model.load_card().output_names)
    assert all(np.isfinite(output).all() for output in outputs)


@pytest.mark.parametrize("name", SHIPPED_NAMES)
def test_shipped_model_card_documents_provenance(name):
    card = Model.from_shipped(name).load_card()
    assert all((card.purpose, card.data, card.recipe, card.validation, card.limits))


@pytest.mark.parametrize("name", SHIPPED_NAMES)
def test_shipped_model_is_small_and_has_no_local_paths(name):
    onnx_bytes = Model.from_shipped(name).read_onnx()
    assert len(onnx_bytes) < 5_000_000
    assert b"site-packages" not in onnx_bytes


def test_load_card_reports_missing_file(tmp_path):
    with pytest.raises(EngineError, match="no readable card"):
        Model(tmp_path).load_card()


def test_load_card_rejects_newer_version(tmp_path):
    with pytest.raises(EngineError, match="newer"):
        write_card(tmp_path, {"version": 99}).load_card()


@pytest.mark.parametrize("change", [{"fp16": "no"}, {"learnt": [1]}, {"held_out": "abc"}, {"zoom": "2"}])
def test_load_card_names_key_of_wrong_type(tmp_path, change):
    (key,) = change
    with pytest.raises(EngineError, match=rf"card\.json.*\$\.{key}"):
        write_card(tmp_path, DETECTOR_CARD | change).load_card()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": []}, "'labels'"),
        ({"zoom": 7}, "'zoom' must be from 1 to 6; got 7"),
        ({"four_box": True}, "'points'"),
        ({"kind": "keypoints"}, "for keypoints"),
    ],
)
def test_load_detector_card_names_invalid_value(tmp_path, change, message):
    assert write_card(tmp_path, DETECTOR_CARD).load_detector_card().labels == ("hand",)
    with pytest.raises(EngineError, match=message):
        write_card(tmp_path, DETECTOR_CARD | change).load_detector_card()


@pytest.mark.parametrize(
    "change", [{"kind": None}, {"zoom": 17}, {"spans": [[0]]}, {"spans": [[0, -5], [5, 0]]}, {"quorum": None}]
)
def test_load_keypoint_card_names_invalid_key(tmp_path, change):
    assert write_card(tmp_path, KEYPOINT_CARD).load_keypoint_card().min_keypoint_count == 2
    (key,) = change
    with pytest.raises(EngineError, match=rf"'{key}'.*keypoints train"):
        write_card(tmp_path, KEYPOINT_CARD | change).load_keypoint_card()
