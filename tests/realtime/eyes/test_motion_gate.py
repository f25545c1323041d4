import pytest
from eyecontact.realtime import Frame
from eyecontact.realtime.eyes.motion_gate import MotionGate
from support.media import create_noise_image


@pytest.mark.parametrize(
    ("time_s", "is_admitted"), [(11, False), (12, True), (3, True)], ids=["recent", "expired", "backward jump"]
)
def test_motion_gate_rejects_static_frame_only_while_reference_is_recent(time_s, is_admitted):
    image = create_noise_image(0)
    gate = MotionGate()
    gate.admit_frame(Frame.from_bgr("test", 0, 10, image), [], force=True)
    assert gate.admit_frame(Frame.from_bgr("test", 1, time_s, image), [], force=False) == is_admitted
