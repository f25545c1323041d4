"""The `eyecontact` command.

At import time, its modules load no third-party library but click, which keeps `--help` fast. Each command imports
what it needs when it runs. A command's docstring is its help text.
"""

from .main import main

__all__ = ["main"]
