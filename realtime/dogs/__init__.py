"""The dog camera: dog detection and tracking, and photo capture while every dog faces the lens."""
