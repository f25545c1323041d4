"""Loading, rejecting and switching of profiles in the gaze window."""

import pytest
from eyecontact.calibration import ProfileStore, load_profile, save_profile
from eyecontact.realtime.gaze.procedure.stages import PositioningStage
from PySide6.QtCore import Qt
from support.gaze import replace_screen
from support.gaze_window import wait_for_stage
from support.released import RELEASED_DIRECTORY


@pytest.mark.parametrize("expected_notice", ["no longer fits", "damaged"])
def test_unusable_profile_shows_notice_and_no_gaze(
    qtbot, open_window, user, saved_profile_path, screen, expected_notice
):
    width = screen.size_px[0]
    original, replacement = {
        "no longer fits": (f'"size_px": [{width}', f'"size_px": [{width + 300}'),
        "damaged": ('"dots"', '"stod"'),
    }[expected_notice]
    saved_profile_path.write_text(saved_profile_path.read_text().replace(original, replacement))
    window = open_window()
    qtbot.waitUntil(window.page.video_view.isVisible)
    assert expected_notice in window.page.notice_label.text()
    assert window.session.latest_result.sample.x is None
    assert window.calibrate_button.isEnabled()


def test_profile_of_other_eye_models_shows_notice_and_starts_calibration(
    qtbot, open_window, user, saved_profile_path, screen
):
    released_profile = load_profile(RELEASED_DIRECTORY / "home/profiles/demo.json")
    save_profile(replace_screen(released_profile, screen), saved_profile_path)
    original_content = saved_profile_path.read_bytes()
    window = open_window()
    calibration_window = wait_for_stage(qtbot, window, PositioningStage)
    assert window.controller.profile is None
    assert "other eye models" in window.controller.notice

    qtbot.keyClick(calibration_window, Qt.Key.Key_Escape)
    assert window.page.notice_label.isVisible()
    assert "other eye models" in window.page.notice_label.text()
    assert saved_profile_path.read_bytes() == original_content


def test_profile_menu_switches_profile(qtbot, open_window, user, saved_profile_path, profile, screen):
    other_path = ProfileStore().resolve_path("other")
    save_profile(replace_screen(profile, screen), other_path)
    window = open_window()
    menu = window.page.profile_menu
    index = menu.findText("other")
    menu.setCurrentIndex(index)
    menu.activated.emit(index)
    qtbot.waitUntil(window.gaze_overlay.isVisible)
    assert window.controller.profile.name == profile.name
    assert ProfileStore().get_last_used_path() == other_path
