"""Convert errors and log records into messages for the terminal."""

import errno
import logging
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, override

import click

from ...engines.common.errors import EyecontactError
from ...engines.common.parameters import replace_parameters_with_flags

_ARGS_KEY = "eyecontact.args"
_URL_SECRET_DELIMITERS = re.compile("[@=?#]")


class FlagFormatter(logging.Formatter):
    """A log formatter that shows the Python parameters named in a message as command-line flags."""

    @override
    def formatMessage(self, record: logging.LogRecord) -> str:
        return replace_parameters_with_flags(super().formatMessage(record))


class ErrorReportingGroup(click.Group):
    """A command group that reports expected errors as one message, without a traceback or the passwords of URLs."""

    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_ARGS_KEY] = args.copy()
        return super().parse_args(ctx, args)

    @override
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            exception = error
        except EyecontactError as error:
            exception = click.ClickException(str(error))
        except OSError as error:
            if error.errno == errno.EPIPE:  # click exits silently when the reader has closed the pipe
                raise
            exception = click.ClickException(_format_os_error(error))
        message = replace_parameters_with_flags(_redact_arguments(exception.message, ctx.meta[_ARGS_KEY]))
        vars(exception)["message"] = message  # click declares the attribute final
        raise exception


def _format_os_error(error: OSError) -> str:
    """Return a message that names the failed file. If standard output is what failed, also close it."""
    location = error.filename
    try:
        sys.stdout.flush()
    except OSError:
        location = location or "Standard output"
        with suppress(OSError):
            sys.stdout.close()  # otherwise Python flushes it again at exit, and reports a second error
    prefix = f"{location}: " if location else ""
    return f"{prefix}{error.strerror or error}. Check the path and the free space."


def _redact_arguments(message: str, args: Sequence[str]) -> str:
    """Return `message` without the secrets of any URL in `args`.

    A parameter type cannot do this: a misplaced URL reaches other parameters or none, and is then quoted by click or
    by the operating system, literally, as a repr or as a normalized path.
    """
    for arg in filter(_URL_SECRET_DELIMITERS.search, args):
        from ...realtime.sources.url_redaction import redact_url

        redacted = redact_url(arg)
        if redacted != arg:
            for quoted in (arg, repr(arg)[1:-1], str(Path(arg))):
                message = message.replace(quoted, redacted)
    return message
