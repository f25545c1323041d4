"""Metrics, tables and plots for detectors, keypoint models and calibration optimizers."""
