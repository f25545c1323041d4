import math

import numpy as np
import pytest
from eyecontact.tools.keypoints.project_loader import open_project
from support.synthetic_keypoints import make_random_poses, write_keypoint_project

pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.keypoints.prelabeling import propose_keypoints


def test_propose_keypoints_covers_only_incomplete_frames(backbone, step_clock, tmp_path):
    poses = make_random_poses(14)
    project = open_project(write_keypoint_project(tmp_path / "project", poses, 10))
    proposals = propose_keypoints(
        project,
        lambda *_: None,
        backbone=backbone.name,
        weights=backbone.weights_path,
        size_wh=(128, 96),
        minutes=6,
        threads=1,
    )
    assert list(proposals) == [frame.image_path for frame in project.frames[10:]]
    errors_px = [
        math.dist(proposed_pose[name], pose[name])
        for proposed_pose, pose in zip(proposals.values(), poses[10:], strict=True)
        for name in pose
    ]
    assert np.median(errors_px) < 3
