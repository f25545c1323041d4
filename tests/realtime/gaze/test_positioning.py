import cv2
import pytest
from eyecontact.realtime import track_frames
from eyecontact.realtime.gaze.positioning import get_positioning_hint
from eyecontact.realtime.simulation import ParticipantPose
from support.media import InMemoryVideo


@pytest.mark.parametrize(
    ("head_mm", "gain", "expected_hint"),
    [
        ((0, 20, 520), 1, "None"),
        ((0, 20, 520), 0.2, "Too dark"),
        ((0, 20, 1100), 1, "Too far"),
        ((-150, 20, 520), 1, "your left"),
        ((150, 20, 520), 1, "your right"),
    ],
)
def test_positioning_hint_names_problem(simulated_participant, profile, head_mm, gain, expected_hint):
    image = cv2.convertScaleAbs(simulated_participant.render_frame(ParticipantPose(head_mm)), alpha=gain)
    (result,) = track_frames(InMemoryVideo([image]), profile)
    assert expected_hint in str(get_positioning_hint(result))
