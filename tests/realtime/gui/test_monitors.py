from types import SimpleNamespace

import pytest
from eyecontact.calibration import ProfileError, Screen
from eyecontact.realtime import OutputError
from eyecontact.realtime.gui.monitors import (
    find_matching_monitor,
    get_screen,
    map_to_qt_coordinates,
    map_to_system_coordinates,
    select_monitor,
)
from PySide6.QtCore import QRect, QSizeF


def create_fake_monitor(name, geometry, scale=1.0, size_mm=(597, 336)):
    return SimpleNamespace(
        name=lambda: name,
        geometry=lambda: QRect(*geometry),
        devicePixelRatio=lambda: scale,
        physicalSize=lambda: QSizeF(*size_mm),
    )


PRIMARY_MONITOR = create_fake_monitor("eDP-1", (0, 0, 2560, 1440))
SCALED_MONITOR = create_fake_monitor("DP-2", (-2560, -200, 1707, 960), 1.5)
SCREEN_BEFORE_SCALING = Screen((2560, 1440), name="DP-2")


def test_find_matching_monitor_ignores_scale_factor():
    assert find_matching_monitor(SCREEN_BEFORE_SCALING, [PRIMARY_MONITOR, SCALED_MONITOR]) is SCALED_MONITOR


@pytest.mark.parametrize(
    "monitors",
    [[PRIMARY_MONITOR], [PRIMARY_MONITOR, create_fake_monitor("DP-2", (0, 0, 1920, 1080))]],
    ids=["unplugged", "resized"],
)
def test_find_matching_monitor_rejects_changed_monitor(monitors):
    with pytest.raises(ProfileError, match="no longer fits"):
        find_matching_monitor(get_screen(SCALED_MONITOR), monitors)


def test_map_to_qt_coordinates_handles_scaled_monitor_with_negative_origin():
    position = map_to_qt_coordinates((1280, 360), SCREEN_BEFORE_SCALING, SCALED_MONITOR.geometry())
    assert position.toTuple() == (-2560 + 853.5, 40)


@pytest.mark.parametrize(
    ("platform", "expected"), [("linux", (-2580, 50)), ("win32", (-2580, 50)), ("darwin", (-2680, 0))]
)
def test_map_to_system_coordinates_accounts_for_scale_and_negative_origin(monkeypatch, platform, expected):
    monkeypatch.setattr("eyecontact.realtime.gui.monitors.sys", SimpleNamespace(platform=platform))
    monitor = create_fake_monitor("DP-1", (-2880, -100, 1920, 1080), 1.5)
    assert map_to_system_coordinates((300, 150), monitor) == expected


@pytest.mark.parametrize("size_mm", [(0, 0), (160, 90), (336, 597)])
def test_get_screen_discards_implausible_physical_size(size_mm):
    assert get_screen(create_fake_monitor("tv", (0, 0, 1920, 1080), size_mm=size_mm)).size_mm is None


def test_select_monitor_counts_from_one(qapp):
    assert select_monitor("1") is qapp.screens()[0]


def test_select_monitor_lists_choices_for_unknown_number(qapp):
    with pytest.raises(OutputError, match=r"Pick one of these \(1: "):
        select_monitor("9")
