"""The checks that `eyecontact doctor` runs."""

from typing import NamedTuple


class Finding(NamedTuple):
    """One line of the report, and the remedy if it describes a problem."""

    text: str
    fix: str = ""
