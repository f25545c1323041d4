"""Show the errors of an action in the window."""

from collections.abc import Callable

from ....engines.common.errors import EyecontactError


def catch_user_errors(action: Callable[[], object], show_error: Callable[[str], object]) -> Callable[[], None]:
    """Return a function that calls `action`, and passes the message of any expected error to `show_error`."""

    def run_action() -> None:
        try:
            action()
        except (EyecontactError, OSError, ValueError) as error:
            show_error(str(error))

    return run_action
