"""The dog camera's window and command in real time, with fake dog models and a fake camera."""

import shutil

import pytest
from eyecontact.realtime import open_source
from eyecontact.realtime.dogs.photo_store import PhotoStore, ReviewStatus
from eyecontact.realtime.dogs.sounds import load_sounds
from eyecontact.realtime.dogs.trigger import CaptureSettings
from eyecontact.realtime.gui.application import start_application
from eyecontact.realtime.gui.dogs import launcher
from eyecontact.realtime.gui.dogs.main_window import DogWindow
from eyecontact.realtime.sinks.audio_player import AudioPlayer
from support.cli import run_cli
from support.fake_dog_engines import render_dogs
from support.media import create_noise_image, write_video

pytestmark = pytest.mark.usefixtures("fake_dog_engines")
TIMEOUT_MS = 20_000


@pytest.fixture(autouse=True)
def played_lengths(monkeypatch):
    """The sample count of each sound that was played. The fake player reports that there is no audio device."""
    lengths = []

    def record_length(_player, samples, _sample_rate_hz):
        lengths.append(len(samples))
        return False

    monkeypatch.setattr(AudioPlayer, "play_samples", record_length)
    return lengths


@pytest.fixture
def poses(fake_cameras):
    """The mutable list of the poses of the dogs in front of the fake camera."""
    current_poses = ["turned", "facing"]

    def render_frame(frame_index):
        image = render_dogs(*current_poses)
        image[-48:, -64:] = create_noise_image(frame_index) // 4  # identical frames would count as a frozen camera
        return image

    fake_cameras.add_device(create_image=render_frame, frame_rate_hz=30)
    return current_poses


@pytest.fixture
def open_window(qtbot, tmp_path):
    def create_window(source=None, sound_interval_s=None, **settings):
        start_application()
        photo_store = PhotoStore(tmp_path / "out")
        capture_settings = CaptureSettings(between_s=0, **settings)
        sounds = load_sounds("meow")
        window = DogWindow(open_source(source), photo_store, capture_settings, "cpu", sounds, sound_interval_s)
        qtbot.addWidget(window)
        window.show()
        return window

    return create_window


@pytest.fixture
def trigger_photo(qtbot, poses):
    def play_facing_interval(window):
        previous_count = window.session.capture.captured_interval_count
        poses[0] = "facing"
        qtbot.waitUntil(lambda: window.session.capture.captured_interval_count > previous_count, timeout=TIMEOUT_MS)
        qtbot.waitUntil(lambda: window.overlay.flash_layer.opacity() > 0, timeout=TIMEOUT_MS)
        poses[0] = "turned"
        qtbot.wait(1200)

    return play_facing_interval


def test_window_counts_photos_over_two_runs(qtbot, open_window, trigger_photo, fake_cameras):
    window = open_window(photos=2)
    panel = window.side_panel
    qtbot.waitUntil(lambda: sorted(dog.pose for dog in panel.meters.dogs) == ["facing", "turned"], timeout=TIMEOUT_MS)
    trigger_photo(window)
    assert panel.counter_label.text() == "1 of 2 photos"
    assert window.gallery.count() == 1
    trigger_photo(window)
    qtbot.waitUntil(lambda: "2 photos in" in window.page.notice_label.text(), timeout=TIMEOUT_MS)
    assert "--photos raises it, and --for keeps" in window.page.notice_label.text()

    window.start_button.click()
    trigger_photo(window)
    assert panel.counter_label.text() == "1 of 2 photos"
    assert window.gallery.count() == 3
    window.close()
    assert len(list(window.photo_store.directory.iterdir())) == 3
    assert not fake_cameras.devices[0].open_handle_count


def test_stop_button_ends_capture_and_sound_timer_but_not_tracking(qtbot, open_window, poses, played_lengths):
    window = open_window(sound_interval_s=0.1)
    qtbot.waitUntil(lambda: len(played_lengths) >= 2, timeout=TIMEOUT_MS)
    assert "No sound device" in window.page.notice_label.text()
    window.start_button.click()
    poses[0] = "facing"
    played_lengths.clear()
    meters = window.side_panel.meters
    qtbot.waitUntil(lambda: [dog.facing for dog in meters.dogs] == [True, True], timeout=TIMEOUT_MS)
    qtbot.wait(600)
    assert not played_lengths
    assert not window.photo_store.photos


def test_call_button_plays_selected_sound_while_stopped(open_window, poses, played_lengths):
    window = open_window()
    window.start_button.click()
    window.sound_controls.sound_selector.setCurrentText("Sound: whistle")
    window.sound_controls.play_button.click()
    assert played_lengths == [len(load_sounds("whistle")["whistle"])]


def test_sliders_apply_to_running_session(qtbot, open_window, poses):
    poses[:] = ["askew"]
    window = open_window(tolerance=0.05, dogs=2)
    qtbot.waitUntil(lambda: "2 dogs" in window.side_panel.status_label.text(), timeout=TIMEOUT_MS)
    window.side_panel.dog_count_slider.setValue(1)
    qtbot.wait(500)
    assert not window.photo_store.photos
    window.side_panel.tolerance_slider.setValue(20)
    qtbot.waitUntil(lambda: bool(window.photo_store.photos), timeout=TIMEOUT_MS)


def test_kept_photo_is_not_replaced_in_timed_run(qtbot, open_window, poses):
    poses[:] = ["askew"]
    window = open_window(photos=1, for_s=600)
    qtbot.waitUntil(lambda: window.gallery.count() == 1, timeout=TIMEOUT_MS)
    window.gallery.move_selection(1)
    qtbot.waitUntil(window.keep_button.isEnabled)
    window.keep_button.click()
    kept_photo = window.gallery.selected_photo
    for pose in ("facing", "turned", "facing"):
        poses[0] = pose
        qtbot.wait(1200)
    assert list(window.photo_store.directory.iterdir()) == [kept_photo.path]


def test_set_review_status_rejects_replaced_photo(qtbot, open_window, poses):
    poses[:] = ["askew"]
    window = open_window()
    qtbot.waitUntil(lambda: window.gallery.count() == 1, timeout=TIMEOUT_MS)
    window.gallery.move_selection(1)
    first_photo = window.gallery.selected_photo
    poses[0] = "facing"
    qtbot.waitUntil(lambda: window.gallery.selected_photo not in (first_photo, None), timeout=TIMEOUT_MS)
    assert not window.session.set_review_status(first_photo, ReviewStatus.KEPT)


def test_window_recovers_from_removed_directory(qtbot, open_window, poses):
    window = open_window()
    shutil.rmtree(window.photo_store.directory)
    qtbot.waitUntil(lambda: "cannot be saved" in window.page.idle_label.text(), timeout=TIMEOUT_MS)
    window.start_button.click()
    poses[0] = "facing"
    qtbot.waitUntil(lambda: window.gallery.count() == 1, timeout=TIMEOUT_MS)


def test_dogs_command_deletes_discarded_photos_on_close(qtbot, trigger_photo, monkeypatch, tmp_path):
    photo_paths = []

    def review_photos(window):
        window.show()
        trigger_photo(window)
        trigger_photo(window)
        window.gallery.setCurrentRow(0)
        qtbot.waitUntil(lambda: window.page.stack.currentWidget() is window.photo_view)
        window.discard_button.click()
        window.discard_button.click()
        window.keep_button.click()
        photo_paths.extend(photo.path for photo in window.photo_store.photos)
        assert all(path.exists() for path in photo_paths)
        window.close()

    monkeypatch.setattr(launcher, "run_until_closed", review_photos)
    assert run_cli("dogs", "--between", "0").exit_code == 0
    assert list((tmp_path / "pictures/eyecontact").iterdir()) == photo_paths[1:]


def test_window_keeps_photo_after_video_ends(qtbot, open_window, tmp_path):
    window = open_window(write_video(tmp_path / "clip.mp4", [render_dogs("facing")] * 10))
    qtbot.waitUntil(lambda: "has ended" in window.page.idle_label.text(), timeout=TIMEOUT_MS)
    assert window.gallery.count() == 1
    assert window.error is None
    assert "1 photo in" in window.page.notice_label.text()
