"""Cursor positioning, dwell clicks and tools, with a scripted user."""

import numpy as np
import pytest
from eyecontact.realtime.pointer.actions import Tool
from eyecontact.realtime.pointer.input_sample import EyeState
from support.fake_pointer import Click, Drag, ScriptedUser, Scroll

POINT_A = (300, 200)
POINT_B = (1100, 700)
HEAD_GAIN_PX_PER_IOD = 551  # on the 1600x900 test screen


@pytest.mark.parametrize("frame_rate_hz", [10, 30, 60])
@pytest.mark.parametrize("dwell_s", [0.5, 2.0])
def test_dwell_clicks_after_dwell_time_at_any_frame_rate(frame_rate_hz, dwell_s):
    user = ScriptedUser(frame_rate_hz=frame_rate_hz, dwell_s=dwell_s)
    user.fixate_point(POINT_A, 0.2 + dwell_s)
    assert not user.mouse.events
    assert 0.3 < user.state.progress < 1
    user.advance_time(0.4)
    assert user.mouse.events == [Click(POINT_A)]


def test_dwell_clicks_once_despite_noise_sway_blinks_and_lost_face():
    user = ScriptedUser(noise_px=15)
    user.fixate_point(POINT_A)
    for _ in range(10):
        user.advance_time(3, head_shift_iod=(0.04, -0.02))
        user.advance_time(0.2, EyeState.CLOSED)
    user.advance_time(5, EyeState.NOT_DETECTED)
    user.advance_time(5)
    assert len(user.mouse.events) == 1


def test_dwell_ignores_initial_fixation():
    user = ScriptedUser()
    user.advance_time(5)
    assert not user.mouse.events


def test_dwell_resets_for_gaze_outside_screen():
    user = ScriptedUser()
    user.fixate_point(POINT_A, 0.6)
    user.fixate_point((300, 1400), 5)
    assert user.state.progress == 0
    assert not user.mouse.events


def test_dwell_does_not_complete_across_camera_stall():
    user = ScriptedUser()
    user.fixate_point(POINT_A, 0.8)
    user.time_s += 10
    user.advance_time(0.5)
    assert not user.mouse.events


@pytest.mark.parametrize("saccade_px", [70, -70])
def test_dwell_is_delayed_after_reading(saccade_px):
    user = ScriptedUser(noise_px=8)
    for word_index in range(8):
        user.fixate_point((800 + saccade_px * word_index, 300), 0.25)
    user.advance_time(1.8)
    assert not user.mouse.events
    user.advance_time(2)
    assert len(user.mouse.events) == 1


def test_cursor_ignores_fixation_noise_and_outliers():
    user = ScriptedUser(noise_px=20, dwell_s=5)
    user.fixate_point(POINT_A, 0.5)
    user.mouse.positions_px.clear()
    user.advance_time(2)
    user.fixate_point(POINT_B, 0.07)
    user.fixate_point(POINT_A, 2)
    assert not user.mouse.positions_px


@pytest.fixture
def user_after_head_movement():
    user = ScriptedUser(dwell_s=5)
    user.fixate_point(POINT_A, 0.8)
    user.advance_time(0.5, head_shift_iod=(0.1, 0.05))
    user.advance_time(0.3)
    return user


def test_cursor_follows_head_movement(user_after_head_movement):
    cursor_px = user_after_head_movement.mouse.positions_px[-1]
    assert np.subtract(cursor_px, POINT_A) == pytest.approx((55, 28), abs=4)


def test_cursor_does_not_jump_for_gaze_near_cursor(user_after_head_movement):
    user = user_after_head_movement
    cursor_px = user.mouse.positions_px[-1]
    user.fixate_point((cursor_px[0] + 60, cursor_px[1]), 1)
    assert user.mouse.positions_px[-1] == cursor_px


def test_clicks_correct_small_drift():
    user = ScriptedUser()
    errors_px = []
    for x, y in [POINT_A, POINT_B] * 4:
        user.fixate_point((x - 60, y), 0.7)
        errors_px.append(x - user.mouse.positions_px[-1][0])
        user.advance_time(0.3, head_shift_iod=(errors_px[-1] / HEAD_GAIN_PX_PER_IOD, 0))
        user.advance_time(1.2)
    assert errors_px[0] == 60
    assert abs(errors_px[-1]) < 12


@pytest.mark.parametrize(
    ("tool", "expected_click"),
    [(Tool.RIGHT_CLICK, Click(POINT_A, "right")), (Tool.DOUBLE_CLICK, Click(POINT_A, click_count=2))],
)
def test_tool_applies_to_one_dwell(tool, expected_click):
    user = ScriptedUser()
    user.select_tile(tool)
    user.fixate_point(POINT_A)
    user.fixate_point(POINT_B)
    assert user.mouse.events == [expected_click, Click(POINT_B)]


def test_drag_starts_after_both_endpoints_are_selected():
    user = ScriptedUser()
    user.select_tile(Tool.DRAG)
    user.fixate_point(POINT_A)
    assert user.state.anchor_px == POINT_A
    assert not user.mouse.events
    user.fixate_point(POINT_B)
    assert user.mouse.events == [Drag(POINT_A, POINT_B)]


@pytest.mark.parametrize("interruption", ["lost_face", "pause"])
def test_drag_is_canceled_by_interruption(interruption):
    user = ScriptedUser()
    user.select_tile(Tool.DRAG)
    user.fixate_point(POINT_A)
    if interruption == "lost_face":
        user.advance_time(1, EyeState.NOT_DETECTED)
    else:
        user.state_machine.toggle_pause()
        user.state_machine.toggle_pause()
    user.fixate_point(POINT_B)
    assert not any(isinstance(event, Drag) for event in user.mouse.events)


def test_scroll_follows_head_pitch_at_anchor_until_click_is_selected():
    user = ScriptedUser()
    user.select_tile(Tool.SCROLL)
    user.fixate_point(POINT_A)
    user.fixate_point(POINT_B, 3)
    assert not user.mouse.events
    for shift_iod, direction in ((0.25, 1), (-0.5, -1)):
        user.advance_time(0.3, head_shift_iod=(0, shift_iod))
        user.mouse.events.clear()
        user.advance_time(1)
        assert {(type(event), event.position_px) for event in user.mouse.events} == {(Scroll, POINT_A)}
        assert 6 <= direction * sum(event.notches_down for event in user.mouse.events) <= 9
    user.select_tile(Tool.CLICK)
    user.fixate_point(POINT_B)
    assert user.mouse.events[-1] == Click(POINT_B)
