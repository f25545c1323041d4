"""The transitions between pointing, the menu and the pause, with a scripted user."""

import pytest
from eyecontact.realtime.pointer.actions import Adjustment, Command, Request, Tool
from eyecontact.realtime.pointer.input_sample import EyeState
from eyecontact.realtime.pointer.menu import IDLE_TIMEOUT_S, MenuState
from eyecontact.realtime.pointer.pointing import PointingState
from eyecontact.realtime.pointer.settings import PaletteSide, PointerSettings
from hypothesis import given
from hypothesis import strategies as st
from support.fake_pointer import ScriptedUser, Scroll

POINT_PX = (300, 200)
# A script step is (eye state, duration in seconds, gaze position, head displacement).
script_steps = st.tuples(
    st.sampled_from([EyeState.OPEN, EyeState.OPEN, EyeState.CLOSED, EyeState.NOT_DETECTED]),
    st.floats(0.03, 2),
    st.tuples(st.integers(-400, 2000), st.integers(-400, 1300)),
    st.just((0, 0)) | st.tuples(st.floats(-0.3, 0.3), st.floats(-0.3, 0.3)),
)


def count_calls(mouse):
    return len(mouse.events), len(mouse.positions_px)


@pytest.mark.parametrize("action", [Request.CORRECT_DRIFT, Request.CALIBRATE])
def test_menu_works_without_usable_gaze(action):
    user = ScriptedUser()
    user.gaze_px = (-5000, 9000)
    user.open_menu()
    user.select_tile(action)
    assert user.requests == [action]
    assert not user.mouse.events


def test_pause_lasts_until_resume_is_selected():
    user = ScriptedUser()
    user.select_tile(Command.PAUSE)
    user.fixate_point(POINT_PX, 3)
    assert user.state is None
    user.open_menu()
    user.select_tile(Command.RESUME)
    assert isinstance(user.state, PointingState)
    assert not user.requests


def test_quit_requires_confirmation():
    user = ScriptedUser()
    for actions in ([Command.OPEN_QUIT_CONFIRMATION], [Command.OPEN_QUIT_CONFIRMATION, Command.OPEN_MENU]):
        user.open_menu()
        for action in actions:
            user.select_tile(action)
        assert isinstance(user.state, MenuState)
    assert not user.requests
    user.select_tile(Command.OPEN_QUIT_CONFIRMATION)
    user.select_tile(Request.QUIT)
    assert user.requests == [Request.QUIT]


def test_blinks_do_not_open_menu():
    user = ScriptedUser()
    for _ in range(10):
        user.advance_time(0.4, EyeState.CLOSED)
        user.advance_time(0.4)
    assert isinstance(user.state, PointingState)


def test_menu_pauses_after_idle_timeout():
    user = ScriptedUser()
    user.advance_time(2, EyeState.CLOSED)
    user.advance_time(IDLE_TIMEOUT_S + 1)
    assert user.state is None


def test_menu_requests_calibration_without_profile():
    user = ScriptedUser(error_px=None)
    user.select_tile(Command.RESUME)
    assert "Calibrate first" in user.state_machine.notice
    user.advance_time(0.2)
    user.select_tile(Request.CALIBRATE)
    assert user.requests == [Request.CALIBRATE]
    assert not user.mouse.positions_px


def test_adjustment_applies_once_per_tile_entry():
    user = ScriptedUser()
    user.select_tile(Adjustment.SWITCH_PALETTE_SIDE)
    user.select_tile(Command.OPEN_MENU)
    user.advance_time(0.2)
    user.select_tile(Adjustment.LENGTHEN_DWELL)
    user.advance_time(5)
    user.select_tile(Adjustment.CYCLE_HEAD_SPEED)
    assert user.state_machine.settings == PointerSettings(0.85, 1.5, PaletteSide.LEFT)
    assert user.requests == [Request.SAVE_SETTINGS] * 3


@given(st.sampled_from(Tool), st.lists(script_steps, max_size=12))
def test_mouse_is_idle_without_open_eyes_and_in_next_frame(tool, script):
    user = ScriptedUser(frame_rate_hz=15, dwell_s=0.3)
    user.state_machine.perform_action(tool)
    for eye_state, duration_s, gaze_px, head_shift_iod in script:
        event_count, move_count = count_calls(user.mouse)
        user.gaze_px = gaze_px
        user.advance_time(duration_s, eye_state, head_shift_iod)
        if eye_state != EyeState.OPEN:
            assert count_calls(user.mouse) == (event_count, move_count)
            user.advance_time(0)
            assert all(isinstance(event, Scroll) for event in user.mouse.events[event_count:])
    assert all(0 <= x < 1600 and 0 <= y < 900 for x, y in user.mouse.positions_px)


@given(st.floats(0, 1.5), st.lists(script_steps, max_size=8))
def test_toggle_pause_stops_mouse_immediately(fixation_s, script):
    user = ScriptedUser(frame_rate_hz=15)
    user.fixate_point(POINT_PX, fixation_s)
    user.state_machine.toggle_pause()
    expected_counts = count_calls(user.mouse)
    for eye_state, duration_s, gaze_px, head_shift_iod in script:
        user.gaze_px = gaze_px
        if eye_state == EyeState.CLOSED:  # which would open the menu
            eye_state = EyeState.NOT_DETECTED
        user.advance_time(duration_s, eye_state, head_shift_iod)
    assert count_calls(user.mouse) == expected_counts
