"""A small synthetic dataset, and helpers that compare what was read from it with what was written."""

import json

import numpy as np
import pytest
from eyecontact.tools.datasets import LabelError, read_dataset
from hypothesis import strategies as st

from .synthetic_detections import generate_scenes, make_coco_document, write_coco, write_text

SCENES = generate_scenes(6)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda children: st.lists(children, max_size=4) | st.dictionaries(st.text(max_size=4), children, max_size=2),
    max_leaves=6,
)


def get_actual_boxes(dataset):
    """Return the rounded boxes of each image of `dataset`, by file stem."""
    return {
        image.path.stem: np.round([annotation.box for annotation in image.annotations], 3).tolist()
        for image in dataset.images
    }


def get_expected_boxes(scenes):
    """Return the boxes of the tiles of `scenes` in pixel-center coordinates, by file stem."""
    return {name: [tile.pixel_center_coordinates[0].tolist() for tile in tiles] for name, tiles in scenes.items()}


def write_modified_coco(root, modify_document):
    """Write `SCENES` as COCO, after `modify_document` has changed the JSON document in place."""
    write_coco(root, SCENES)
    document = make_coco_document(SCENES)
    modify_document(document)
    write_text(root / "annotations/instances_default.json", json.dumps(document))
    return root


def read_dataset_expecting_error(root):
    """Return the message of the `LabelError` that reading `root` raises."""
    with pytest.raises(LabelError) as error:
        read_dataset(root)
    return str(error.value)
