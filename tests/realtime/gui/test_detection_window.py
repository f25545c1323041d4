from contextlib import nullcontext

import pytest
from eyecontact.realtime import Detection, Result, open_source
from eyecontact.realtime.gui import application
from eyecontact.realtime.gui.detection_window import DetectionWindow
from eyecontact.realtime.objects.tracker import ObjectTrackerFactory
from support.cli import run_cli, run_cli_expecting_error
from support.media import create_noise_image, write_image
from support.synthetic_detections import make_tile, render_tiles

TIMEOUT_MS = 20_000
TILES = [make_tile("blue", 20, 30), make_tile("red", 90, 60)]


@pytest.fixture
def open_window(qtbot, create_tile_model):
    def open_detection_window(source, processor_factory=None):
        application.start_application()
        if processor_factory is None:
            processor_factory = ObjectTrackerFactory(create_tile_model(labels=["<b>blue", "red"]), engine="cpu")
        window = DetectionWindow(open_source(source), processor_factory, "tiles")
        qtbot.addWidget(window)
        window.show()
        return window

    return open_detection_window


@pytest.fixture
def camera(fake_cameras):
    def create_image(frame_index):
        return render_tiles(TILES) | create_noise_image(frame_index, (160, 128)) // 64

    return fake_cameras.add_device(create_image=create_image, frame_rate_hz=30)


@pytest.fixture
def camera_window(qtbot, open_window, camera):
    """A window that has counted both tiles in the camera's image."""
    window = open_window(0)
    qtbot.waitUntil(lambda: window.count_label.text() == "<b>blue: 1\nred: 1", timeout=TIMEOUT_MS)
    return window


@pytest.fixture
def image_path(tmp_path):
    return write_image(tmp_path / "a.png", render_tiles(TILES))


@pytest.fixture
def detection_counts(qtbot, monkeypatch):
    """The number of detections in each window that a command opens. Each window closes after its first result."""
    counts = []

    def run_until_result(window):
        qtbot.waitUntil(lambda: bool(window.displayed_result or window.error), timeout=TIMEOUT_MS)
        counts.append(window.displayed_result and len(window.displayed_result.objects))
        window.close()

    monkeypatch.setattr(application, "run_until_closed", run_until_result)
    return counts


def test_window_mirrors_camera(camera_window):
    assert camera_window.page.video_view.view_box.xInverted()


def test_score_slider_filters_detections_across_restart(qtbot, camera_window, camera):
    camera_window.score_slider.setValue(95)
    qtbot.waitUntil(lambda: camera_window.count_label.text() == "Nothing in view", timeout=TIMEOUT_MS)
    camera_window.start_button.click()
    assert not camera.open_handle_count
    camera_window.score_slider.setValue(50)
    camera_window.start_button.click()
    qtbot.waitUntil(lambda: "red" in camera_window.count_label.text(), timeout=TIMEOUT_MS)


def test_closing_window_releases_camera(camera_window, camera):
    camera_window.close()
    assert not camera.open_handle_count


def test_window_keeps_image_after_source_ends(qtbot, open_window, image_path):
    window = open_window(image_path)
    qtbot.waitUntil(lambda: "has ended" in window.page.notice_label.text(), timeout=TIMEOUT_MS)
    assert window.page.stack.currentWidget() is window.page.video_view
    assert len(window.displayed_result.objects) == 2


def test_window_shows_custom_kind_without_score_slider(qtbot, open_window, image_path):
    def detect_lamp(frame):
        return Result(frame, [Detection(1.0, (10, 10, 40, 40), {}, "lamp")])

    window = open_window(image_path, lambda: nullcontext(detect_lamp))
    qtbot.waitUntil(lambda: window.count_label.text() == "lamp: 1", timeout=TIMEOUT_MS)
    assert window.score_slider is None


@pytest.mark.parametrize("kind_args", [[], ["objects"]], ids=["inferred", "explicit"])
def test_watch_command_accepts_optional_kind(create_tile_model, image_path, detection_counts, kind_args):
    run_cli("watch", *kind_args, image_path, "--model", create_tile_model())
    assert detection_counts == [2]


def test_watch_command_reports_model_error(create_tile_model, image_path, detection_counts):
    model_directory = create_tile_model(labels=["one"])
    assert "eyecontact train" in run_cli_expecting_error("watch", image_path, "--model", model_directory)


@pytest.mark.parametrize(("kind", "expected_message"), [("dogs", "windows of their own"), ("objects", "need --model")])
def test_watch_command_rejects_invalid_kind_arguments(kind, expected_message):
    assert expected_message in run_cli_expecting_error("watch", kind)
