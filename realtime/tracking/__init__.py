"""The parts of a tracker: the still-image reset, detection scheduling, detect-then-track, refinement and track IDs."""
