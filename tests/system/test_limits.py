"""The limits of docs/formats.md, and corruption that the fuzz tests rarely generate."""

import json
import struct
import zlib

import cv2
import numpy as np
import pytest
from eyecontact.calibration import ProfileError, ProfileStore, load_profile
from eyecontact.engines import EngineError, Model
from eyecontact.engines.common.json_files import parse_json
from eyecontact.engines.common.limits import MB
from eyecontact.realtime import SourceError
from eyecontact.realtime.sources.image_io import load_image, read_image
from eyecontact.tools.datasets import LabelError, read_dataset
from eyecontact.tools.datasets.formats.mat_file import read_mat_variable
from eyecontact.tools.datasets.formats.yaml_loader import parse_yaml
from eyecontact.tools.keypoints.project_loader import open_project
from eyecontact.tools.study.areas import read_areas
from scipy.io import savemat
from support.cli import run_cli, run_cli_expecting_error
from support.media import create_noise_image, write_image
from support.synthetic_detections import generate_scenes, write_voc, write_yolo
from support.synthetic_keypoints import write_keypoint_project
from support.synthetic_recordings import write_recording


def write_png_with_declared_size(path, width, height):
    """Write a small PNG whose header declares `width` and `height`."""
    content = write_image(path, create_noise_image(0)).read_bytes()
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    path.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    return path


def write_recording_with_times(path, times_s):
    path.write_text("time_s,valid,x,y\n" + "".join(f"{time_s},1,5,5\n" for time_s in times_s))
    return path


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("size_wh", [(16_000, 16_000), (30_000, 30_000), (70_000, 10)])
def test_oversized_image_is_rejected_before_decoding(size_wh, tmp_path, monkeypatch, caplog):
    path = write_png_with_declared_size(tmp_path / "bomb.png", *size_wh)
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(SourceError, match=r"bomb\.png.*too large.*250 megapixels"):
        load_image(path)
    assert read_image(path) is None
    assert "too large" in caplog.text


@pytest.mark.filterwarnings("error")
def test_image_of_100_megapixels_loads_without_warning(tmp_path):
    path = write_image(tmp_path / "a.jpg", np.zeros((8736, 11648), np.uint8))
    assert load_image(path).shape == (8736, 11648, 3)


def test_oversized_image_in_directory_is_skipped(tmp_path):
    write_png_with_declared_size(write_yolo(tmp_path, generate_scenes(3)) / "images/img0.png", 30_000, 30_000)
    assert "too large" in read_dataset(tmp_path).warnings[0]
    assert len(run_cli("detect", "eyes", tmp_path / "images").stdout.splitlines()) == 2


@pytest.mark.parametrize(
    ("name", "limit_mb", "read_file"),
    [
        ("p.json", 64, load_profile),
        ("card.json", 16, lambda path: Model(path.parent).load_card()),
        ("model.onnx", 2048, lambda path: Model(path.parent).read_onnx()),
        ("labels.json", 1024, lambda path: read_dataset(path.parent)),
        ("project.json", 1024, open_project),
        ("config.yaml", 4, open_project),
    ],
)
def test_oversized_file_is_rejected(name, limit_mb, read_file, tmp_path):
    with (tmp_path / name).open("wb") as file:
        file.truncate(limit_mb * MB + 1)
    with pytest.raises((EngineError, LabelError, ProfileError), match=f"{name}.*over {limit_mb:,} MB"):
        read_file(tmp_path / name)


@pytest.mark.parametrize("parse_document", [parse_json, parse_yaml])
def test_nesting_is_limited_to_100_levels(parse_document):
    assert str(parse_document(b"[" * 100 + b"]" * 100)).count("[") == 100
    for depth in (101, 200_000):
        with pytest.raises(ValueError, match="over 100 levels"):
            parse_document(b"[" * depth + b"]" * depth)


def test_yaml_alias_is_resolved():
    assert parse_yaml(b"a: &a [x]\nnames: *a")["names"] == ["x"]


def test_exponential_yaml_aliases_are_rejected():
    lines = ["a0: &a0 [x]", *(f"a{level + 1}: &a{level + 1} [{f'*a{level},' * 1000}]" for level in range(5))]
    with pytest.raises(ValueError, match="aliases"):
        parse_yaml("\n".join(lines).encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_xml_entities_are_rejected(encoding, tmp_path):
    path = write_voc(tmp_path, generate_scenes(3)) / "Annotations/img0.xml"
    path.write_text(f'<!DOCTYPE annotation [<!ENTITY a "b">]>{path.read_text()}', encoding)
    assert "img0.xml: it declares XML entities" in read_dataset(tmp_path).warnings[0]


def test_compressed_mat_file_is_read(tmp_path):
    boxes = np.array([{"a": [1.5, 2], "handtype": "L"}, {"a": np.uint8([3, 4]), "handtype": ""}], object)
    savemat(tmp_path / "a.mat", {"first": {}, "boxes": boxes}, do_compression=True)
    assert [hand["a"] for hand in read_mat_variable(tmp_path / "a.mat", "boxes")] == [[1.5, 2], [3, 4]]


def test_mat_file_is_rejected_by_decompressed_size(tmp_path):
    savemat(tmp_path / "a.mat", {"boxes": np.zeros(17 * MB, np.uint8)}, do_compression=True)
    with pytest.raises(ValueError, match="over 16 MB"):
        read_mat_variable(tmp_path / "a.mat", "boxes")


def test_area_name_may_start_like_comment(tmp_path):
    path = tmp_path / "areas.csv"
    path.write_text("area,left,top,right,bottom\n# in pixels, from the top\n# 1,0,0,9,9\n")
    assert [area.name for area in read_areas(path)] == ["# 1"]


@pytest.mark.parametrize(
    ("marker_rows", "expected_message"),
    [('0,start,"one\n1,start,two\n', 'the quote that opens "one'), ("0" * 1_000_001 + "\n", "a line of over")],
    ids=["open quote", "long line"],
)
def test_malformed_marker_row_is_rejected(marker_rows, expected_message, tmp_path):
    path = write_recording(tmp_path / "gaze.csv", [(2, (400, 300))], marker_rows)
    assert expected_message in run_cli_expecting_error("report", path, "--out", tmp_path / "report.html")


@pytest.mark.parametrize(
    ("times_s", "expected_message"),
    [([0] * 600, "over 5,000 frames per second"), ([0, 0.03, 0.06, 1e9], "too long to fill"), ([0, 1e30], "line 3")],
)
def test_impossible_timestamps_are_rejected(times_s, expected_message, tmp_path):
    path = write_recording_with_times(tmp_path / "gaze.csv", times_s)
    message = run_cli_expecting_error("export", path, "--format", "pymovements", "--out", tmp_path / "out")
    assert expected_message in message


def test_report_warns_about_rounded_timestamps(tmp_path):
    path = write_recording_with_times(tmp_path / "gaze.csv", [index // 30 for index in range(90)])
    run_cli("report", path, "--out", tmp_path / "report.html")
    assert "Was it rounded?" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    "fields", [{"points": "head"}, {"frames": {}}, {"footage": [{"name": "../a", "path": "a", "fingerprint": ""}]}]
)
def test_project_with_invalid_field_is_rejected(fields, tmp_path):
    path = write_keypoint_project(tmp_path, []) / "project.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"skeleton": []} | fields))
    with pytest.raises(LabelError, match=r"project\.json cannot be read"):
        open_project(tmp_path)


def test_damaged_last_profile_file_is_named(tmp_path):
    (tmp_path / "last-profile.txt").write_bytes(bytes(8))
    with pytest.raises(ProfileError, match=r"last-profile\.txt is damaged"):
        ProfileStore(tmp_path).resolve_path()
