"""Evaluation of gaze models: held-out error, data quality, outlier targets and the comparison of optimizers."""
