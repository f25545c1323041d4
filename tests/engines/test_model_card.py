import json

import pytest
from eyecontact.engines.model import SHIPPED_MODELS_DIRECTORY
from eyecontact.engines.model_card import KEYPOINT_KIND, ModelCard, encode_model_card, load_model_card


@pytest.mark.parametrize(
    "path", sorted(SHIPPED_MODELS_DIRECTORY.glob("*/card.json")), ids=lambda path: path.parent.name
)
def test_encode_model_card_keeps_every_key_of_shipped_card(path):
    encoded_document = json.loads(encode_model_card(load_model_card(path)))
    assert json.loads(path.read_bytes()).items() <= encoded_document.items()


@pytest.mark.parametrize(
    ("card", "expected_keys"),
    [
        (ModelCard(fp16=False), {"version", "fp16"}),
        (ModelCard(labels=("hand",)), {"version", "labels", "points", "four_box", "zoom", "mirrors"}),
        (
            ModelCard(kind=KEYPOINT_KIND, min_keypoint_count=1),
            {"version", "kind", "points", "skeleton", "pairs", "zoom", "spans", "quorum", "learnt", "held_out"},
        ),
    ],
    ids=["other", "detector", "keypoints"],
)
def test_encode_model_card_writes_keys_of_model_type(card, expected_keys):
    assert json.loads(encode_model_card(card)).keys() == expected_keys


@pytest.mark.parametrize(("training", "expected"), [({"fingerprint": "abc"}, "abc"), ({}, None), ("text", None)])
def test_dataset_fingerprint_is_optional(training, expected):
    assert ModelCard(training=training).dataset_fingerprint == expected
