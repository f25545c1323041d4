import pytest
from eyecontact.engines.common.errors import DataFormatError
from eyecontact.tools.datasets import LabelError
from eyecontact.tools.keypoints.dataset import load_samples
from eyecontact.tools.keypoints.project_loader import open_project
from support.cli import run_cli_expecting_error
from support.synthetic_keypoints import PARTIAL_POSE_LABELS, PARTIAL_POSES, read_saved_labels, write_deeplabcut_project

CSV_DIALECTS = {
    "unchanged": lambda text: text,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ",").replace(",png", ".png"),
    "tabs, BOM and CRLF": lambda text: "\ufeff" + text.replace(",", "\t").replace("\n", "\r\n"),
    "title and blank rows": lambda text: "Day 1,,\n\n" + text.replace("\n", ",\n,,,\n"),
    "capitals": lambda text: text.replace("bodyparts", "Bodyparts").replace(",x,y", ",X,Y"),
    "NaN": lambda text: text.replace(",,,,\n", ",NaN,NaN,nan,nan\n"),
}


@pytest.mark.parametrize("dialect", CSV_DIALECTS)
@pytest.mark.parametrize("index", ["labeled-data,walk,img{}.png", "C:\\old\\labeled-data\\walk\\img{}.png"])
def test_open_project_reads_both_index_layouts_in_any_dialect(tmp_path, index, dialect):
    table_path = write_deeplabcut_project(tmp_path, PARTIAL_POSES, index)
    table_path.write_bytes(CSV_DIALECTS[dialect](table_path.read_text()).encode())
    for path in (tmp_path, tmp_path / "config.yaml", table_path, table_path.parent):
        assert read_saved_labels(path) == PARTIAL_POSE_LABELS
        assert len(load_samples(open_project(path))) == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("9.125", "", "line 5, head has only one of x and y"),
        ("9.125", "9.1.25", "line 5, the x of head is '9.1.25', which is not a number"),
        ("122.25", "122,25", "more values than columns"),
        ("img1", "img0", "a second time"),
        ("left,left", "head,head", "two columns"),
        ("bodyparts", "parts", "no header line"),
    ],
)
def test_open_project_reports_cause_of_invalid_table(tmp_path, old, new, message):
    table_path = write_deeplabcut_project(tmp_path, PARTIAL_POSES)
    table_path.write_text(table_path.read_text().replace(old, new))
    with pytest.raises(DataFormatError, match=message):
        open_project(tmp_path)


def test_open_project_rejects_multi_animal_table(tmp_path):
    table_path = write_deeplabcut_project(tmp_path, PARTIAL_POSES)
    table_path.write_text(table_path.read_text().replace("bodyparts", "individuals,,,a,a,b,b,b,b\nbodyparts"))
    with pytest.raises(LabelError, match="multi-animal"):
        open_project(tmp_path)


@pytest.mark.parametrize("individuals", ["a,a,a,a,a,a", "a,a,a,a,single,single", "a,,,,,", "a,a,a,a,a,a,notes"])
def test_open_project_reads_multi_animal_layout_with_one_individual(tmp_path, individuals):
    config = "multianimalproject: true\nindividuals: [a]\nbodyparts: MULTI!\nmultianimalbodyparts: [head, left]\n"
    table_path = write_deeplabcut_project(tmp_path, PARTIAL_POSES, config=config + "uniquebodyparts: [tail]")
    table_path.write_text(table_path.read_text().replace("bodyparts", f"individuals,,,{individuals}\nbodyparts"))
    assert read_saved_labels(tmp_path) == PARTIAL_POSE_LABELS


@pytest.mark.parametrize("individuals", ["", "individuals: [a, b]"])
def test_open_project_rejects_multi_animal_config(tmp_path, individuals):
    config = f"multianimalproject: true\nbodyparts: MULTI!\n{individuals}"
    write_deeplabcut_project(tmp_path / "pair", PARTIAL_POSES, config=config)
    message = run_cli_expecting_error("keypoints", "import", tmp_path / "pair", tmp_path / "project")
    assert "pair is a multi-animal project" in message


@pytest.mark.parametrize(("name", "frame_count", "keypoint_count"), [("openfield", 116, 4), ("mirror_mouse", 90, 17)])
def test_open_project_reads_real_projects(data_directory, name, frame_count, keypoint_count):
    project = open_project(data_directory / "keypoints" / name)
    assert len(load_samples(project)) == frame_count
    assert len(project.skeleton.points) == keypoint_count
    assert len(project.media_sources) == 1
