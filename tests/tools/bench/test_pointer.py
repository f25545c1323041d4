"""The pointer benchmark's closed loop, from rendered frames to real mouse events."""

from eyecontact.realtime.pointer.settings import PointerSettings
from eyecontact.tools.bench.pointer import open_pointer_harness, run_button_task, run_reading_task
from support.fake_pointer import requires_xvfb


@requires_xvfb
def test_simulated_user_clicks_buttons_and_reads_without_clicking(qapp, simulated_participant, profile, monkeypatch):
    monkeypatch.setenv("XDG_SESSION_TYPE", "x11")
    with open_pointer_harness(simulated_participant, profile, PointerSettings()) as harness:
        statistics = run_button_task(harness, 1, 3) + run_reading_task(harness, 1, 10)
    assert len(statistics.hit_times_s) >= 2
    assert statistics.reading_click_count == 0
    assert statistics.reading_interruption_count == 0
