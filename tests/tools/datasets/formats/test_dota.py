import pytest
from eyecontact.tools.datasets import read_dataset
from support.datasets import get_actual_boxes
from support.synthetic_detections import write_dota, write_text


@pytest.mark.parametrize("label", ["hot dog", "7"])
def test_dota_reader_reads_header_difficult_flag_and_background(tmp_path, label):
    write_dota(tmp_path, {"a": [], "b": []})
    row = f"40 30 60 50 40 70 20 50 {label}"
    write_text(tmp_path / "labelTxt/a.txt", f"imagesource:GoogleEarth\ngsd:0.1\n{row} 0\n{row} 1\n")
    dataset = read_dataset(tmp_path)
    assert get_actual_boxes(dataset) == {"a": [[19.5, 29.5, 59.5, 69.5]] * 2, "b": []}
    assert [annotation.ignored for annotation in dataset.images[0].annotations] == [False, True]
    assert dataset.labels == [label]
    assert dataset.warnings == []
