"""The input sizes that a backbone accepts."""

BACKBONE_STRIDE = 32
_MIN_STRIDE_COUNT = 2


def round_to_stride(side_px: float) -> int:
    """Return the multiple of `BACKBONE_STRIDE` that is nearest to `side_px`, and at least two strides."""
    return BACKBONE_STRIDE * max(_MIN_STRIDE_COUNT, round(side_px / BACKBONE_STRIDE))
