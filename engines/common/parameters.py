"""References to Python parameters in messages, which the command line displays as flags.

A reference is plain text, such as `overwrite=True` between backticks. It therefore survives when the message is logged,
wrapped in another error or sent to another process.
"""

import re
from types import EllipsisType

# The parameters whose flag is not simply their name with dashes.
_FLAG_NAMES = {
    "camera_size_wh": "camera-size",
    "for_s": "for",
    "frame_rate_hz": "fps",
    "output_directory": "out",
    "split": "part",
}
_REFERENCE_PATTERN = re.compile(r"`(?P<name>[a-z][a-z0-9_]*)=(?P<value>\.\.\.|True|False|[\d.]+|'[^'`]*')`")


def format_parameter(name: str, value: str | int | float | EllipsisType = ...) -> str:
    """Return a reference to the parameter `name` for use in a message. Omit `value` to suggest no particular one."""
    return f"`{name}=...`" if value is ... else f"`{name}={value!r}`"


def replace_parameters_with_flags(message: str) -> str:
    """Return `message` with each reference from `format_parameter` replaced by its command-line flag."""
    return _REFERENCE_PATTERN.sub(_format_flag, message)


def _format_flag(reference: re.Match[str]) -> str:
    flag_name = _FLAG_NAMES.get(reference["name"], reference["name"].replace("_", "-"))
    match reference["value"]:
        case "..." | "True":
            return f"--{flag_name}"
        case "False":
            return f"--no-{flag_name}"
        case value:
            return f"--{flag_name} {value.strip("'")}"
