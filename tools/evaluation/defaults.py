"""Choices and defaults of the evaluation. `--help` imports this module, so it imports nothing."""

SPLIT_CHOICES = ("auto", "train", "val", "test", "all")
DEFAULT_IOU_THRESHOLDS = (0.5,)
DEFAULT_OKS_SIGMA = 0.1
