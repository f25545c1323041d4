import json
from pathlib import Path

import numpy as np
import pytest
from eyecontact.realtime.keypoints.instance_grouping import PoseInstance
from eyecontact.tools.evaluation.pose_metrics import compute_pose_metrics, compute_subject_size
from eyecontact.tools.keypoints.dataset import KeypointSample
from eyecontact.tools.keypoints.formats.coco import format_coco_json
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from support.synthetic_keypoints import FRAME_SIZE_WH, KEYPOINT_NAMES, SKELETON

FRAME_COUNT = 12
DISTANT_COORDINATE = 1e4  # pycocotools has no undetected keypoint, so one is placed where its similarity is 0


def compute_reference_aps(samples, instances, sigma):
    """Return the mean AP, AP at 0.5 and AP at 0.75 that pycocotools computes."""
    coco = COCO()
    coco.dataset = json.loads(format_coco_json(SKELETON, samples, [""] * len(samples)))
    for annotation in coco.dataset["annotations"]:
        annotation["area"] = compute_subject_size(samples[annotation["id"] - 1]) ** 2
    coco.createIndex()
    results = []
    for image_id, instance in enumerate(instances, 1):
        is_detected = instance.confidence >= 0.5
        if is_detected.any():
            xy = np.where(is_detected[:, None], instance.xy + 0.5, DISTANT_COORDINATE)
            keypoints = np.c_[xy, is_detected].ravel().tolist()
            score = instance.confidence[is_detected].mean()
            results.append({"image_id": image_id, "category_id": 1, "keypoints": keypoints, "score": score})
    evaluator = COCOeval(coco, coco.loadRes(results), "keypoints")
    evaluator.params.kpt_oks_sigmas = np.full(len(KEYPOINT_NAMES), sigma)
    evaluator.evaluate()
    evaluator.accumulate()
    evaluator.summarize()
    return evaluator.stats[:3]


@given(st.integers(0, 999), st.sampled_from([0.025, 0.1]))
def test_oks_average_precision_matches_pycocotools(seed, sigma):
    rng = np.random.default_rng(seed)
    is_visible = rng.random((FRAME_COUNT, 3, 1)) < 0.85
    poses = np.where(is_visible, rng.uniform(50, 150, (FRAME_COUNT, 3, 2)).round(2), np.nan)
    samples = [KeypointSample(Path(), FRAME_SIZE_WH, xy, np.isnan(xy[:, 0]), "") for xy in poses]
    instances = [PoseInstance(np.nan_to_num(xy) + rng.normal(0, 2, (3, 2)), rng.uniform(0.4, 1, 3)) for xy in poses]
    oks = compute_pose_metrics(samples, instances, KEYPOINT_NAMES, sigma=sigma).oks
    assert [oks.mean_ap, oks.ap50, oks.ap75] == pytest.approx(compute_reference_aps(samples, instances, sigma))
