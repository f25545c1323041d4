"""Single-image detection: decoding and NMS, tiling, multi-scale box fusion, and the four-box keypoint encoding."""
