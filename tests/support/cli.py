"""Run the `eyecontact` command."""

import os
import subprocess
import sys

from click.testing import CliRunner
from eyecontact.tools.cli import main


def run_cli(*args):
    return CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)


def run_cli_expecting_error(*args):
    """Assert that the command fails with exactly one error message, and return its standard error."""
    result = run_cli(*args)
    assert result.exit_code
    assert result.stderr.count("Error:") == 1
    return result.stderr


def start_cli_process(args, **popen_options):
    """Start the command in a new process with default buffering, and return the `Popen`."""
    command = [sys.executable, "-m", "eyecontact.tools.cli", *args]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment, **popen_options)
