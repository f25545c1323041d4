"""The hands-free pointer: gaze and head movement control the cursor, and a dwell clicks. Start at `state_machine`."""
