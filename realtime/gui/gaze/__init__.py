"""The gaze tracker's main window and the calibration window."""
