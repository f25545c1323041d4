import logging
import re
from pathlib import Path

import pytest
from eyecontact import calibration, engines, realtime, tools
from eyecontact.engines.common.errors import EyecontactError
from eyecontact.engines.common.parameters import format_parameter, replace_parameters_with_flags
from eyecontact.tools.cli import main
from eyecontact.tools.cli.error_handling import FlagFormatter
from support.cli import run_cli, run_cli_expecting_error


def make_command_raise(monkeypatch, command_name, error):
    def raise_error(**_):
        raise error

    monkeypatch.setattr(main.commands[command_name], "callback", raise_error)


def test_library_error_shows_parameter_as_flag(monkeypatch):
    make_command_raise(monkeypatch, "cameras", EyecontactError(f"Add {format_parameter('overwrite', True)}."))
    assert run_cli_expecting_error("cameras") == "Error: Add --overwrite.\n"


def test_unexpected_error_keeps_its_traceback(monkeypatch):
    make_command_raise(monkeypatch, "cameras", KeyError("bug"))
    with pytest.raises(KeyError):
        run_cli("cameras")


def test_log_record_shows_parameter_as_flag():
    record = logging.makeLogRecord({"msg": "Use %s.", "args": (format_parameter("engine", "cpu"),)})
    assert FlagFormatter().format(record) == "Use --engine cpu."


def collect_flags(command):
    """Return the flags of `command` and of all its subcommands."""
    flags = {flag for parameter in command.params for flag in parameter.opts}
    return flags.union(*map(collect_flags, getattr(command, "commands", {}).values()))


def test_every_parameter_reference_maps_to_existing_flag():
    parameter_names = set()
    for package in (calibration, engines, realtime, tools):
        for path in Path(package.__file__).parent.rglob("*.py"):
            parameter_names.update(re.findall(r"format_parameter\(\s*.(\w+).[,)]", path.read_text(encoding="utf-8")))
    flags = {replace_parameters_with_flags(format_parameter(name)) for name in parameter_names}
    assert "--overwrite" in flags
    assert flags <= collect_flags(main)
