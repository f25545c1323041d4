"""Keypoint projects: labeling frames, importing and exporting labels, and tracking videos with a trained model."""
