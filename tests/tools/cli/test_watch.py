import pytest
from support.cli import run_cli, run_cli_expecting_error


@pytest.fixture
def window_titles(monkeypatch, fake_cameras):
    """The titles of the detection windows that were requested. No window opens."""
    titles = []
    fake_cameras.add_device()
    monkeypatch.setattr(
        "eyecontact.realtime.gui.detection_launcher.run_detection_window",
        lambda source, processor_factory, title: titles.append(title),
    )
    return titles


@pytest.mark.parametrize(("args", "expected_title"), [((), "hands"), (("0",), "hands"), (("pith", "0"), "pith")])
def test_watch_accepts_optional_kind_and_source(window_titles, args, expected_title):
    run_cli("watch", *args)
    assert window_titles == [expected_title]


def test_watch_infers_kind_from_model(window_titles, create_tile_model):
    model_directory = create_tile_model()
    run_cli("watch", "--model", model_directory)
    assert window_titles == [model_directory.name]


@pytest.mark.parametrize(
    ("args", "expected_message"), [(("dogs",), "windows of their own"), (("hands", "0", "1"), "at most one source")]
)
def test_watch_rejects_invalid_arguments(args, expected_message):
    assert expected_message in run_cli_expecting_error("watch", *args)
