"""The actions that tiles of the palette and the menu stand for."""

from enum import StrEnum, auto


class Tool(StrEnum):
    """The mouse action that the next dwell performs."""

    CLICK = auto()
    RIGHT_CLICK = auto()
    DOUBLE_CLICK = auto()
    DRAG = auto()
    SCROLL = auto()


class Command(StrEnum):
    """A transition of the state machine."""

    OPEN_MENU = auto()
    OPEN_QUIT_CONFIRMATION = auto()
    PAUSE = auto()
    RESUME = auto()


class Adjustment(StrEnum):
    """A change of one setting by one step."""

    SHORTEN_DWELL = auto()
    LENGTHEN_DWELL = auto()
    CYCLE_HEAD_SPEED = auto()
    SWITCH_PALETTE_SIDE = auto()


class Request(StrEnum):
    """An operation that the state machine delegates to its owner."""

    CALIBRATE = auto()
    CORRECT_DRIFT = auto()
    QUIT = auto()
    SAVE_SETTINGS = auto()  # follows each `Adjustment`; it has no tile


type Action = Tool | Command | Adjustment | Request
