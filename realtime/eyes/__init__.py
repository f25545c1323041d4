"""Face tracking and eye measurement: landmarks, pupils, lids, and the gaze direction before calibration."""
