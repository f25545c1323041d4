import numpy as np
from eyecontact.realtime.detection.detector import decode_detections
from eyecontact.realtime.geometry.crop import Crop
from eyecontact.tools.training.detection.targets import GroundTruth, encode_targets
from hypothesis import given
from hypothesis import strategies as st

LABELS = ["a", "b"]
IDENTITY_CROP = Crop(127.5, 127.5, 1, 0, (256, 256))


@given(st.floats(20, 230), st.floats(20, 230), st.floats(8, 200), st.floats(0.5, 2), st.integers(0, 1))
def test_encode_targets_is_inverted_by_decoder(x, y, width, aspect_ratio, label_index):
    height = width * aspect_ratio
    box = np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2])
    point = (x - 3, y + 2)
    targets = encode_targets([GroundTruth(box, label_index, np.array([point]))], (256, 256), len(LABELS), point_count=1)
    logits = 20 * (targets["heatmaps"] - 0.5)
    (detection,) = decode_detections(logits, targets["geometry"], IDENTITY_CROP, 0.5, LABELS, ["tip"])
    assert detection.label == LABELS[label_index]
    np.testing.assert_allclose([*detection.box, *detection.points["tip"]], [*box, *point], atol=1e-2)
