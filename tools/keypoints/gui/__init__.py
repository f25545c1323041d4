"""The window in which the user labels keypoints, trains a model and tracks videos."""
