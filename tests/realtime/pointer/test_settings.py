"""Loading and saving `pointer.json`."""

import json
import math

import pytest
from eyecontact.realtime.pointer.settings import PaletteSide, PointerSettings, load_settings, save_settings
from support.fake_pointer import requires_xvfb

PARTLY_INVALID_JSON = '{"dwell_s": 3, "head_speed": 9, "palette_side": " Left", "dwel": 1}'


@pytest.fixture
def settings_path(tmp_path):
    return tmp_path / "pointer.json"


def test_settings_round_trip(tmp_path):
    settings = PointerSettings(1.5, 2, PaletteSide.LEFT, "<ctrl>+p")
    save_settings(settings, tmp_path / "new/pointer.json")
    assert load_settings(tmp_path / "new/pointer.json") == settings


@pytest.mark.parametrize(
    "content",
    [
        "{",
        "[]",
        '{"version": 2}',
        *(json.dumps({"version": 1, "dwell_s": value}) for value in (0, "1", True, math.nan)),
        *(json.dumps({"palette_side": value}) for value in ("top", 1, ["left"], "\ud800")),
        *(json.dumps({"pause_key": value}) for value in ("", 9, None)),
    ],
)
def test_load_settings_warns_and_returns_defaults_for_invalid_file(content, settings_path, caplog):
    settings_path.write_text(content)
    assert load_settings(settings_path) == PointerSettings()
    assert "pointer.json cannot be used" in caplog.text


def test_load_settings_keeps_valid_fields(settings_path, caplog):
    settings_path.write_text(PARTLY_INVALID_JSON)
    assert load_settings(settings_path) == PointerSettings(dwell_s=3, palette_side=PaletteSide.LEFT)
    assert "head_speed must be a number from 0.5 to 3, not 9; there is no setting called 'dwel'" in caplog.text


@requires_xvfb
def test_load_settings_replaces_invalid_pause_key(settings_path, caplog, monkeypatch):
    monkeypatch.setenv("XDG_SESSION_TYPE", "x11")
    settings_path.write_text('{"version": 1, "dwell_s": 2, "pause_key": "F9"}')
    assert load_settings(settings_path) == PointerSettings(dwell_s=2)
    assert "'F9' is not a key" in caplog.text


def test_save_settings_backs_up_invalid_file_once(settings_path):
    settings_path.write_text(PARTLY_INVALID_JSON)
    settings = load_settings(settings_path)
    for _ in range(2):
        save_settings(settings, settings_path)
    assert [path.read_text() for path in settings_path.parent.glob("*.bak")] == [PARTLY_INVALID_JSON]


def test_save_settings_only_warns_on_write_error(tmp_path, caplog):
    (tmp_path / "file").touch()
    save_settings(PointerSettings(), tmp_path / "file/pointer.json")
    assert "cannot be written" in caplog.text
