"""The smooth-pursuit step of a calibration: the target's path, the lag of the gaze, and the training segments."""
