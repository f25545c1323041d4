"""The window of the dog camera."""
