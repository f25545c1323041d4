import pytest
from support.cli import run_cli, run_cli_expecting_error


def test_dogs_headless_prints_photo_paths(dog_video_path, tmp_path):
    printed_paths = run_cli("dogs", dog_video_path, "--headless", "--out", tmp_path / "photos").stdout.split()
    assert printed_paths
    assert printed_paths == [str(path) for path in (tmp_path / "photos").glob("*.jpg")]


def test_dogs_headless_succeeds_without_photos(dog_video_path, tmp_path):
    result = run_cli("dogs", dog_video_path, "--headless", "--out", tmp_path / "photos", "--dogs", 3)
    assert result.exit_code == 0
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("args", "expected_message"),
    [
        (("--for", "1h30"), "not a time"),
        (("--for", "0"), "must be from"),
        (("--between", "soon"), "not a time"),
        (("--headless", "--sound", "meow"), "no effect"),
        (("--sound", "bark"), "squeak, whistle, meow"),
    ],
)
def test_dogs_rejects_invalid_options(dog_video_path, args, expected_message):
    assert expected_message in run_cli_expecting_error("dogs", dog_video_path, *args)
