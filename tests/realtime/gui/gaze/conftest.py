"""Fixtures that run the gaze window, the pipeline and the real models on a simulated user behind a fake camera."""

import dataclasses

import pytest
from eyecontact.calibration import ProfileStore, save_profile
from eyecontact.realtime.gaze.config import TrackerConfig
from eyecontact.realtime.gaze.procedure.config import CalibrationConfig
from eyecontact.realtime.gaze.profile_location import ProfileLocation
from eyecontact.realtime.gui.application import start_application
from eyecontact.realtime.gui.gaze.controller import GazeController
from eyecontact.realtime.gui.gaze.main_window import GazeWindow
from eyecontact.realtime.gui.monitors import get_screen
from support.gaze import replace_screen
from support.gaze_window import SimulatedUser


@pytest.fixture
def screen(qapp):
    return get_screen(start_application().primaryScreen())


@pytest.fixture
def user(screen, fake_cameras):
    simulated_user = SimulatedUser(screen)
    fake_cameras.add_device(create_image=simulated_user.render_frame, frame_rate_hz=40)
    return simulated_user


@pytest.fixture
def open_window(qtbot, request):
    """Return a function that opens a gaze window. Its other keywords are fields of `CalibrationConfig`."""

    def open_gaze_window(*, method=None, initial_procedure=None, recording=None, video_recorder=None, **settings):
        controller = GazeController(
            TrackerConfig(profile_location=ProfileLocation.from_name(None), method=method),
            CalibrationConfig(**{"target_count": 4, "target_duration_s": 1.2} | settings),
            initial_procedure=initial_procedure,
            recording=recording,
            video_recorder=video_recorder,
        )
        window = GazeWindow(controller)
        controller.load_profile_and_start()
        if "user" in request.fixturenames:
            request.getfixturevalue("user").controller = controller
        qtbot.addWidget(window)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    return open_gaze_window


@pytest.fixture
def saved_profile_path(profile, screen):
    """The path of the last profile used, which is called "lab" and matches this desktop."""
    store = ProfileStore()
    path = store.resolve_path("lab")
    save_profile(dataclasses.replace(replace_screen(profile, screen), name="lab"), path)
    store.set_last_used_path(path)
    return path
