"""The on-screen overlay of the hands-free pointer, and its connection to the gaze tracker."""
