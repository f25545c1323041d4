from eyecontact.realtime.simulation import SimulatedParticipant
from eyecontact.realtime.simulation.participant import SACCADE_LATENCY_S
from support.gaze import SCREEN

TARGET_PX = (200, 100)


def test_saccade_completes_after_clock_restarts():
    """A restarted `SimulatedCamera` counts from 0 again, possibly while a saccade is pending."""
    participant = SimulatedParticipant(SCREEN, size_wh=(64, 48))
    for time_s in (60, 0):
        participant.compute_pose(TARGET_PX, time_s)
        assert participant.gaze_px != TARGET_PX
    participant.compute_pose(TARGET_PX, SACCADE_LATENCY_S)
    assert participant.gaze_px == TARGET_PX
