"""Single-subject pose estimation with a heatmap model from `eyecontact keypoints train`."""
