"""Errors, file formats and other utilities that all packages share. This package imports no other of the project."""
