"""Resumable processing of many videos, for `eyecontact batch` and `eyecontact keypoints track`."""
