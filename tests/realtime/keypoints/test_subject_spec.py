import json

import pytest
from eyecontact.engines import EngineError
from eyecontact.realtime import detect
from support.media import InMemoryVideo
from support.synthetic_keypoints import render_poses, write_keypoint_model


@pytest.mark.parametrize(
    "changes", [{"kind": None}, {"zoom": "x"}, {"spans": []}, {"points": 3}, {"pairs": [["a", "b"]]}], ids=str
)
def test_invalid_card_is_rejected(changes, tmp_path):
    card_path = write_keypoint_model(tmp_path / "model") / "card.json"
    card_path.write_text(json.dumps(json.loads(card_path.read_text()) | changes))
    with pytest.raises(EngineError, match="keypoints train"):
        list(detect("keypoints", InMemoryVideo([render_poses()]), model=card_path.parent))
