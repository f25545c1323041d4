import pytest
from eyecontact.tools.datasets import read_dataset
from support.datasets import get_actual_boxes
from support.synthetic_detections import write_cvat, write_text

BOX = 'xtl="20" ytl="30" xbr="60" ybr="50"'
EXPECTED_BOXES = [[19.5, 29.5, 59.5, 49.5]]


def read_xml(root, content):
    write_cvat(root, {"frame_000000": [], "frame_000001": []})
    write_text(root / "default.xml", f"<annotations>{content}</annotations>")
    return read_dataset(root)


def read_shapes(root, shapes):
    return read_xml(root, f'<image name="frame_000000.png" width="160" height="128">{shapes}</image>')


@pytest.mark.parametrize(
    "shapes",
    [
        f'<tag label="day"/><box label="cat" {BOX}/>',
        '<box label="cat" xtl="30" ytl="20" xbr="50" ybr="60" rotation="90"/>',
        '<ellipse label="cat" cx="40" cy="40" rx="10" ry="20" rotation="270"/>',
        '<polygon label="cat" points="20,30;60,40;30,50"/>',
        '<mask label="cat" rle="0, 800" left="20" top="30" width="40" height="20"/>',
    ],
)
def test_cvat_reader_returns_bounds_of_shapes(tmp_path, shapes):
    assert get_actual_boxes(read_shapes(tmp_path, shapes)) == {"frame_000000": EXPECTED_BOXES}


def test_cvat_reader_skips_skeleton_points_that_are_outside(tmp_path):
    points = '<points label="nose" outside="0" points="5,6"/><points label="tail" outside="1" points="7,8"/>'
    dataset = read_shapes(tmp_path, f'<skeleton label="cat">{points}</skeleton>')
    assert dataset.images[0].annotations[0].points == {"nose": (4.5, 5.5)}


def test_cvat_reader_splits_tracks_into_frames(tmp_path):
    boxes = f'<box frame="0" outside="0" {BOX}/><box frame="1" outside="1" {BOX}/>'
    dataset = read_xml(tmp_path, f'<track label="cat">{boxes}</track>')
    assert get_actual_boxes(dataset) == {"frame_000000": EXPECTED_BOXES, "frame_000001": []}


def test_cvat_reader_uses_frame_size_of_each_task(tmp_path):
    tasks = "".join(
        f"<task><id>{task_id}</id><original_size><width>{width}</width><height>{height}</height></original_size></task>"
        for task_id, width, height in [(1, 320, 256), (2, 160, 128)]
    )
    track = f'<track label="cat" task_id="2"><box frame="0" {BOX}/></track>'
    dataset = read_xml(tmp_path, f"<meta><project><tasks>{tasks}</tasks></project></meta>{track}")
    assert get_actual_boxes(dataset) == {"frame_000000": EXPECTED_BOXES}
