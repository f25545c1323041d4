"""The global hotkey, on the virtual display."""

from eyecontact.realtime.pointer.hotkey import register_hotkey
from eyecontact.realtime.pointer.platform_support import load_pynput
from support.fake_pointer import requires_xvfb


@requires_xvfb
def test_register_hotkey_matches_right_hand_modifier(qtbot, monkeypatch):
    monkeypatch.setenv("XDG_SESSION_TYPE", "x11")
    keyboard = load_pynput().keyboard
    key_presses = []

    def tap_key():
        keyboard.Controller().tap(keyboard.Key.ctrl_r)
        return bool(key_presses)

    with register_hotkey("<ctrl_r>", lambda: key_presses.append(True)):
        qtbot.waitUntil(tap_key)
