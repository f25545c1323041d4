"""The gaze model, which maps feature rows to screen pixels. `gaze_model` is its entry point."""
