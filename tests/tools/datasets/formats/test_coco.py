import json
from contextlib import suppress

import pytest
from eyecontact.tools.datasets import Annotation, LabelError, read_dataset
from eyecontact.tools.datasets.formats import coco
from eyecontact.tools.datasets.formats.coco_parser import parse_records
from hypothesis import given
from hypothesis import strategies as st
from support.datasets import JSON_VALUES, SCENES, get_actual_boxes, read_dataset_expecting_error, write_modified_coco
from support.synthetic_detections import make_coco_document, write_text


def test_coco_reader_applies_cvat_rotation(tmp_path):
    changes = {"bbox": [30, 50, 60, 20], "attributes": {"rotation": 90}}
    write_modified_coco(tmp_path, lambda document: document["annotations"][0].update(changes))
    assert get_actual_boxes(read_dataset(tmp_path))["img0"] == [[49.5, 29.5, 69.5, 89.5]]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [('{"images": [', "not valid JSON"), ('{"images": ' + "[" * 10**5, "nested too deeply")],
    ids=["truncated", "nested"],
)
def test_coco_reader_rejects_invalid_json(tmp_path, text, expected_message):
    write_text(tmp_path / "labels.json", text)
    assert expected_message in read_dataset_expecting_error(tmp_path)


@given(data=st.data())
def test_coco_reader_raises_only_label_error_for_arbitrary_values(tmp_path_factory, data):
    document = make_coco_document(SCENES)
    entry = data.draw(st.sampled_from([document, *(entries[0] for entries in document.values())]))
    entry[data.draw(st.sampled_from(sorted(entry)))] = data.draw(JSON_VALUES)
    path = tmp_path_factory.mktemp("coco") / "labels.json"
    write_text(path, json.dumps(document))
    with suppress(LabelError):
        list(coco.read_records([path]))


def test_parse_records_needs_neither_box_nor_category_name(tmp_path):
    document = {
        "images": [{"id": 1, "file_name": "a.png"}],
        "categories": [{"id": 1, "keypoints": ["head", "tail"]}],
        "annotations": [{"image_id": 1, "category_id": 1, "keypoints": [3, 4, 2, 0, 0, 0]}],
    }
    (record,) = parse_records(tmp_path, document, lambda source: Annotation("subject", None, source.points))
    assert record.annotations == [Annotation("subject", None, {"head": (3, 4)})]
