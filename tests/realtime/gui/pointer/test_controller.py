"""The pointer in real time, with a simulated user in front of a fake camera and no keyboard input."""

import dataclasses
import math
import os
import signal
import time

import numpy as np
import pytest
from eyecontact.calibration import ProfileStore, load_profile, save_profile
from eyecontact.realtime.gaze.config import TrackerConfig
from eyecontact.realtime.gaze.procedure.config import CalibrationConfig
from eyecontact.realtime.gaze.procedure.stages import TargetStage
from eyecontact.realtime.gaze.profile_location import ProfileLocation
from eyecontact.realtime.gui.application import start_application
from eyecontact.realtime.gui.gaze.controller import GazeController
from eyecontact.realtime.gui.monitors import get_screen
from eyecontact.realtime.gui.pointer.controller import PointerController
from eyecontact.realtime.pointer.actions import Command, Request
from eyecontact.realtime.pointer.menu import MenuState
from eyecontact.realtime.pointer.platform_support import load_pynput
from eyecontact.realtime.pointer.pointing import PointingState
from eyecontact.realtime.pointer.settings import PointerSettings
from eyecontact.realtime.simulation import SimulatedParticipant
from eyecontact.realtime.simulation.motion_model import MotionModel
from PySide6.QtCore import QTimer
from support.cli import run_cli
from support.fake_pointer import FakeMouse, requires_xvfb
from support.gaze import FRAME_SIZE_WH, add_drift, replace_screen

TIMEOUT_MS = 60_000
ROTATION_DEG_PER_TILE = 5


class SimulatedUser:
    """Fixates the calibration target, or else `target_px`, and steers the menu's cursor to `menu_action`."""

    def __init__(self, screen):
        self.participant = SimulatedParticipant(screen, size_wh=FRAME_SIZE_WH)
        self.controller = None
        self.target_px = (500, 300)
        self.menu_action = None
        self.are_eyes_closed = False
        self.follows_calibration = True
        self._motion_model = MotionModel(self.participant, 0)
        self._next_rotation_s = 0

    def render_frame(self, _frame_index):
        time_s = time.perf_counter()
        gaze_px = self.target_px
        if self.controller:
            self._steer_menu_cursor(self.controller.state_machine.state, time_s)
            window = self.controller.gaze_controller.calibration_window
            stage = window and window.procedure.stage
            if isinstance(stage, TargetStage) and self.follows_calibration:
                gaze_px = stage.target.position_px
        pose = self._motion_model.compute_pose(gaze_px, time_s)
        if self.are_eyes_closed:
            pose = dataclasses.replace(pose, eye_closure=1)
        return self.participant.render_frame(pose)

    def _steer_menu_cursor(self, state, time_s):
        if not isinstance(state, MenuState) or time_s <= self._next_rotation_s:
            return
        tile_center_px = state.layout.tile_centers_px.get(self.menu_action)
        if tile_center_px is None:
            return
        offset_tiles = np.subtract(tile_center_px, state.cursor_px) / state.layout.tile_size_px
        if np.abs(offset_tiles).max() > 0.4:
            end_s = self._motion_model.start_head_rotation(ROTATION_DEG_PER_TILE * offset_tiles, time_s)
            self._next_rotation_s = end_s + 0.3


@pytest.fixture
def user(qapp, fake_cameras):
    simulated_user = SimulatedUser(get_screen(start_application().primaryScreen()))
    fake_cameras.add_device(create_image=simulated_user.render_frame, frame_rate_hz=40)
    return simulated_user


@pytest.fixture
def mouse():
    return FakeMouse()


@pytest.fixture
def user_profile(profile, user):
    """The shared profile, adapted to the monitor of the test display."""
    return replace_screen(profile, user.participant.screen)


@pytest.fixture
def start_pointer(user, mouse, home_directory, monkeypatch):
    monkeypatch.setattr("eyecontact.realtime.gui.gaze.calibration_window.REVIEW_TIMEOUT_S", 0.1)

    def start_controller(profile):
        location = ProfileLocation.from_name(None)
        if profile:
            save_profile(profile, location.path)
        calibration_config = CalibrationConfig(target_count=4, target_duration_s=0.8)
        gaze_controller = GazeController(TrackerConfig(profile_location=location), calibration_config)
        user.controller = PointerController(gaze_controller, mouse, PointerSettings(), home_directory / "pointer.json")
        user.controller.show()
        return user.controller

    yield start_controller
    user.controller.close()


def wait_for_state(qtbot, controller, state_type):
    qtbot.waitUntil(lambda: isinstance(controller.state_machine.state, state_type), timeout=TIMEOUT_MS)


def wait_for_notice(qtbot, controller, text):
    qtbot.waitUntil(lambda: text in (controller.state_machine.notice or ""), timeout=TIMEOUT_MS)


def resume_pointing(qtbot, controller):
    controller.state_machine.perform_action(Command.RESUME)
    qtbot.waitUntil(lambda: controller.state_machine.state.cursor_px is not None, timeout=TIMEOUT_MS)


def test_pointer_corrects_drift_and_quits_hands_free(qtbot, start_pointer, user_profile, user, mouse):
    # A single drift of about 155 px would be within the noise of the 150 px check below.
    controller = start_pointer(add_drift(add_drift(user_profile)))
    state_machine = controller.state_machine
    qtbot.waitUntil(
        lambda: bool(mouse.positions_px) and state_machine.state._positioner.is_fixating, timeout=TIMEOUT_MS
    )
    user.target_px = (900, 600)
    qtbot.waitUntil(lambda: bool(mouse.events), timeout=TIMEOUT_MS)
    assert math.dist(mouse.events[0].position_px, user.target_px) > 150

    user.are_eyes_closed = True
    wait_for_state(qtbot, controller, MenuState)
    user.are_eyes_closed = False
    user.menu_action = Request.CORRECT_DRIFT
    wait_for_state(qtbot, controller, PointingState)
    user.target_px = (1100, 500)
    qtbot.waitUntil(lambda: math.dist(mouse.positions_px[-1], user.target_px) < 100, timeout=TIMEOUT_MS)
    assert load_profile(ProfileStore().resolve_path()).drift

    user.are_eyes_closed = True
    user.menu_action = Command.OPEN_QUIT_CONFIRMATION
    wait_for_state(qtbot, controller, MenuState)
    user.are_eyes_closed = False
    qtbot.waitUntil(lambda: Request.QUIT in state_machine.state.layout.tile_centers_px, timeout=TIMEOUT_MS)
    with qtbot.waitSignal(controller.closed, timeout=TIMEOUT_MS):
        user.menu_action = Request.QUIT
    assert not controller.error
    assert not controller.gaze_controller.is_running


def test_first_calibration_is_hands_free_despite_poor_positioning(qtbot, start_pointer, mouse, monkeypatch):
    monkeypatch.setattr(
        "eyecontact.realtime.gaze.procedure.state_machine.get_positioning_hint", lambda _: "Off center."
    )
    monkeypatch.setattr("eyecontact.realtime.gui.gaze.calibration_window.POSITIONING_TIMEOUT_S", 0.2)
    controller = start_pointer(None)
    wait_for_state(qtbot, controller, PointingState)
    assert not mouse.events
    assert not ProfileStore().load().quality.is_poor


def test_menu_reports_mismatched_profile_and_failed_calibration(qtbot, start_pointer, profile, user, mouse):
    other_screen = dataclasses.replace(user.participant.screen, size_px=(2560, 1440))
    controller = start_pointer(replace_screen(profile, other_screen))
    wait_for_state(qtbot, controller, MenuState)
    assert "no longer fits" in controller.state_machine.notice

    gaze_controller = controller.gaze_controller
    gaze_controller.calibration_config = dataclasses.replace(gaze_controller.calibration_config, target_duration_s=0.05)
    user.follows_calibration = False
    user.menu_action = Request.CALIBRATE
    qtbot.waitUntil(lambda: bool(gaze_controller.calibration_window), timeout=TIMEOUT_MS)
    user.menu_action = None
    wait_for_state(qtbot, controller, MenuState)
    assert "calibration failed" in controller.state_machine.notice
    assert not mouse.positions_px


def test_pointer_reconnects_lost_camera(qtbot, start_pointer, user_profile, fake_cameras, monkeypatch):
    monkeypatch.setattr("eyecontact.realtime.sources.live.LiveSource.reconnect_timeout_s", 0)
    controller = start_pointer(user_profile)
    wait_for_state(qtbot, controller, PointingState)
    device = fake_cameras.devices.pop(0)
    wait_for_notice(qtbot, controller, "Waiting for the camera")
    fake_cameras.devices[0] = device
    qtbot.waitUntil(lambda: controller.state_machine.notice is None, timeout=TIMEOUT_MS)
    resume_pointing(qtbot, controller)
    assert not controller.error


def test_pause_persists_while_camera_is_lost(qtbot, start_pointer, user_profile, fake_cameras, monkeypatch):
    monkeypatch.setattr("eyecontact.realtime.sources.live.LiveSource.reconnect_timeout_s", 0)
    controller = start_pointer(user_profile)
    wait_for_state(qtbot, controller, PointingState)
    del fake_cameras.devices[0]
    wait_for_notice(qtbot, controller, "Waiting for the camera")
    controller.hotkey_pressed.emit()
    qtbot.wait(1200)
    assert controller.state_machine.state is None


def test_reconnected_monitor_restores_profile(qtbot, start_pointer, user_profile, monkeypatch):
    controller = start_pointer(user_profile)
    wait_for_state(qtbot, controller, PointingState)
    with monkeypatch.context() as patch:
        patch.setattr("eyecontact.calibration.Screen.has_same_size", lambda *_: False)
        wait_for_notice(qtbot, controller, "no longer fits")
    qtbot.waitUntil(lambda: controller.state_machine.is_calibrated, timeout=TIMEOUT_MS)
    assert isinstance(controller.state_machine.state, MenuState)
    resume_pointing(qtbot, controller)


def test_exception_closes_pointer_and_releases_camera(qtbot, start_pointer, user_profile, fake_cameras, monkeypatch):
    monkeypatch.setattr(FakeMouse, "move_cursor", lambda *_: 1 / 0)
    controller = start_pointer(user_profile)
    qtbot.waitUntil(lambda: isinstance(controller.error, ZeroDivisionError), timeout=TIMEOUT_MS)
    assert fake_cameras.devices[0].open_handle_count == 0
    assert not controller.overlay.tile_view.isVisible()


@requires_xvfb
def test_pointer_command_moves_cursor_pauses_on_hotkey_and_exits_on_signal(user_profile, user, monkeypatch):
    monkeypatch.setenv("XDG_SESSION_TYPE", "x11")
    pynput = load_pynput()
    system_mouse = pynput.mouse.Controller()
    original_show = PointerController.show
    completed_steps = []

    def capture_controller(controller):
        user.controller = controller
        original_show(controller)

    def advance_scenario():
        is_on_target = math.dist(system_mouse.position, user.target_px) < 100
        if not completed_steps and is_on_target and user.controller.state_machine.state:
            completed_steps.append("hotkey")
            pynput.keyboard.Controller().tap(pynput.keyboard.Key.f9)
        elif completed_steps == ["hotkey"] and user.controller.state_machine.state is None:
            completed_steps.append("signal")
            os.kill(os.getpid(), signal.SIGTERM)

    monkeypatch.setattr(PointerController, "show", capture_controller)
    save_profile(user_profile, ProfileStore().resolve_path())
    system_mouse.position = (0, 0)
    timer = QTimer(interval=50)
    timer.timeout.connect(advance_scenario)
    timer.start()
    result = run_cli("pointer")
    timer.stop()
    assert result.exit_code == 0
    assert completed_steps == ["hotkey", "signal"]
