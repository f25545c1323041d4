"""The location of the files that version 0.4.0 wrote."""

from pathlib import Path

RELEASED_DIRECTORY = Path(__file__).parents[1] / "released"
