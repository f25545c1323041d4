"""The global hotkey that pauses the pointer. Hotkeys are strings in pynput's notation, such as "<ctrl>+p"."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...engines.common.parameters import format_parameter
from ..errors import OutputError
from .platform_support import load_pynput


def normalize_hotkey(hotkey: str) -> str:
    """Return `hotkey` without the left and right suffixes of its modifiers, which pynput's listener does not match.

    Raises:
        ValueError: `hotkey` is not in pynput's notation.
        OutputError: pynput cannot be used on this desktop.
    """
    normalized_hotkey = re.sub(r"(?i)<(alt|cmd|ctrl|shift)_[lr]>", r"<\1>", hotkey)
    try:
        load_pynput().keyboard.HotKey.parse(normalized_hotkey)
    except ValueError as error:
        raise ValueError(f"{hotkey[:40]!r} is not a key") from error
    return normalized_hotkey


def validate_hotkey(hotkey: str) -> None:
    """Raise `OutputError` if `hotkey` is invalid or pynput cannot be used."""
    try:
        normalize_hotkey(hotkey)
    except ValueError as error:
        raise OutputError(
            f"{error}. Set {format_parameter('pause_key')} to a hotkey such as '<f9>' or '<ctrl>+<alt>+p'."
        ) from error


@contextmanager
def register_hotkey(hotkey: str, on_press: Callable[[], None]) -> Iterator[None]:
    """Call `on_press` on pynput's listener thread whenever `hotkey` is pressed, in any window."""
    with load_pynput().keyboard.GlobalHotKeys({normalize_hotkey(hotkey): on_press}):
        yield


def format_hotkey(hotkey: str) -> str:
    """Return `hotkey` for display: "<ctrl>+p" becomes "Ctrl+P"."""
    return hotkey.replace("<", "").replace(">", "").replace("_", " ").title()
