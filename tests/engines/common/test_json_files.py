import json
from pathlib import Path

import msgspec
import numpy as np
import pytest
from eyecontact.engines.common.errors import DataFormatError, NewerVersionError, WrongFormatError
from eyecontact.engines.common.json_files import Number, encode_json, load_json, parse_json, save_json
from hypothesis import given
from hypothesis import strategies as st

HEADER = {"format": "sample", "version": 1}
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda children: st.lists(children) | st.dictionaries(st.text(), children),
    max_leaves=10,
)


class Sample(msgspec.Struct):
    format: str
    version: int
    points: list[tuple[Number, Number]] = msgspec.field(default_factory=list, name="dots")


def load_sample(tmp_path, document, encoding="utf-8", **options):
    path = tmp_path / "sample.json"
    path.write_text(json.dumps(document), encoding)
    return load_json(path, Sample, format_name="sample", max_version=1, **options)


def test_load_json_inverts_save_json(tmp_path):
    sample = Sample("sample", 1, [(1e-7, 2.0)])
    save_json(tmp_path / "sample.json", sample)
    assert load_json(tmp_path / "sample.json", Sample) == sample


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_load_json_accepts_byte_order_mark_and_unknown_keys(tmp_path, encoding):
    assert load_sample(tmp_path, HEADER | {"other": float("nan")}, encoding) == Sample("sample", 1)


@pytest.mark.parametrize("value", ["1", True, float("nan"), 1e13, 10**400])
def test_load_json_error_has_json_path(tmp_path, value):
    with pytest.raises(DataFormatError, match=r"sample\.json cannot be used: .*\$\.dots\[0\]\[1\]"):
        load_sample(tmp_path, HEADER | {"dots": [[0, value]]})


@pytest.mark.parametrize(
    ("document", "error_type"),
    [
        ([], WrongFormatError),
        ({"format": "other", "version": 9}, WrongFormatError),
        ({"format": "sample", "version": 2, "dots": "changed"}, NewerVersionError),
        ({"format": "sample"}, DataFormatError),
        (HEADER | {"\udc80": 1}, DataFormatError),
    ],
)
def test_load_json_rejects_invalid_top_level(tmp_path, document, error_type):
    with pytest.raises(error_type) as raised:
        load_sample(tmp_path, document)
    assert raised.type is error_type


def test_load_json_enforces_max_bytes(tmp_path):
    with pytest.raises(DataFormatError, match="it is over"):
        load_sample(tmp_path, HEADER, max_bytes=10)


@pytest.mark.parametrize("depth", [101, 200_000])
def test_parse_json_enforces_nesting_depth(depth):
    assert parse_json("[" * 100 + "]" * 100)
    with pytest.raises(DataFormatError, match="nested too deeply"):
        parse_json("[" * depth + "]" * depth)


def test_encode_json_converts_numpy_values_and_paths():
    assert encode_json([np.float64(0.5), np.arange(2), Path("a")]) == b'[0.5, [0, 1], "a"]\n'


@given(DOCUMENTS)
def test_encode_json_matches_standard_library(document):
    assert encode_json(document, indent=2) == f"{json.dumps(document, indent=2)}\n".encode()
