"""Check which options the user gave."""

import click
from click.core import ParameterSource


def is_option_given(parameter_name: str) -> bool:
    """Return whether the current command's parameter was given on the command line, and not left at its default."""
    return click.get_current_context().get_parameter_source(parameter_name) == ParameterSource.COMMANDLINE


def reject_options(reason: str, *parameter_names: str) -> None:
    """Raise the usage error "FLAG `reason`." if any of `parameter_names` was given.

    An option that would have no effect is an error, so that nobody relies on it.
    """
    for parameter in click.get_current_context().command.params:
        if parameter.name in parameter_names and is_option_given(parameter.name):
            raise click.UsageError(f"{parameter.opts[0]} {reason}.")
