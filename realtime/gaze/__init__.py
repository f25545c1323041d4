"""Gaze tracking without Qt: the tracker, the calibration procedure, the session and the recording outputs."""
