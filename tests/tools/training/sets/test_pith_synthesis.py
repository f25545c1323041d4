import numpy as np
from eyecontact.realtime import detect
from eyecontact.tools.training.sets.pith_synthesis import IMAGE_SIZE, render_log_end
from support.media import write_image


def test_shipped_model_locates_off_center_pith_of_rendered_logs(tmp_path):
    rng = np.random.default_rng(99)  # the model was trained on another seed
    logs = [render_log_end(rng, np.zeros((9, 9, 3), np.uint8)) for _ in range(7)]
    for index, (bgr, _) in enumerate(logs):
        write_image(tmp_path / f"logs/{index}.png", bgr)
    results = detect("pith", tmp_path / "logs")
    actual = [result.objects[0].points["pith"] if result.objects else (0, 0) for result in results]
    expected = np.array([pith for _, pith in logs])
    assert np.median(np.linalg.norm(expected - IMAGE_SIZE / 2, axis=1)) > 0.1 * IMAGE_SIZE
    assert np.median(np.linalg.norm(expected - actual, axis=1)) < 0.01 * IMAGE_SIZE
