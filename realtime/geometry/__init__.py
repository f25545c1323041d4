"""Axis-aligned boxes, and the affine crops that map between an image and a network's input."""
