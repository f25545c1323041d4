"""Train a keypoint heatmap network, for `eyecontact keypoints train` and for pre-labeling."""
