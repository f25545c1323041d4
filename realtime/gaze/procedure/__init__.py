"""Collection of calibration samples, either live or from a recorded video."""
