from support.cli import run_cli


def test_bare_command_opens_window_with_track_defaults(monkeypatch):
    background_colors = []

    def record_background(tracker_config, calibration_config, **_):
        background_colors.append(calibration_config.background_color)

    monkeypatch.setattr("eyecontact.realtime.gui.gaze.launcher.run_gaze_window", record_background)
    run_cli()
    run_cli("track")
    assert background_colors == ["#808080"] * 2
