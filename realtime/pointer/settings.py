"""The pointer's user settings, and their file `pointer.json`."""

import dataclasses
import logging
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

from ...engines.common.atomic_files import write_unique_file
from ...engines.common.errors import DataFormatError
from ...engines.common.json_files import convert_json, read_json, save_json
from ...engines.common.limits import MB
from ..errors import OutputError
from .actions import Adjustment
from .hotkey import normalize_hotkey

log = logging.getLogger(__name__)

SETTINGS_FILE_NAME = "pointer.json"
SETTINGS_VERSION = 1
MAX_REPORTED_ERRORS = 5
# The values that the menu steps through. The first and the last are the limits of the setting.
DWELL_STEPS_S = (0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0)
HEAD_SPEED_STEPS = (0.5, 0.7, 1.0, 1.5, 2.0, 3.0)

_ALLOWED_VALUES = {
    "dwell_s": f"a number from {DWELL_STEPS_S[0]:g} to {DWELL_STEPS_S[-1]:g}",
    "head_speed": f"a number from {HEAD_SPEED_STEPS[0]:g} to {HEAD_SPEED_STEPS[-1]:g}",
    "palette_side": "left or right",
    "pause_key": "the name of a key",
}


class PaletteSide(StrEnum):
    """The screen edge at which the palette is shown."""

    LEFT = auto()
    RIGHT = auto()


@dataclass(frozen=True)
class PointerSettings:
    """The user's settings. This class is also the schema of the file, so the field names are its keys."""

    dwell_s: int | float = 0.7
    head_speed: int | float = 1.0
    palette_side: PaletteSide = PaletteSide.RIGHT
    pause_key: str = "<f9>"  # in pynput's notation

    def __post_init__(self) -> None:
        if not DWELL_STEPS_S[0] <= self.dwell_s <= DWELL_STEPS_S[-1]:
            raise _create_value_error("dwell_s", self.dwell_s)
        if not HEAD_SPEED_STEPS[0] <= self.head_speed <= HEAD_SPEED_STEPS[-1]:
            raise _create_value_error("head_speed", self.head_speed)
        if self.palette_side not in PaletteSide:
            raise _create_value_error("palette_side", self.palette_side)
        if not self.pause_key:
            raise _create_value_error("pause_key", self.pause_key)

    def apply_adjustment(self, adjustment: Adjustment) -> PointerSettings:
        """Return a copy with one setting changed by one step. The head speed wraps around; the dwell time does not."""
        match adjustment:
            case Adjustment.SHORTEN_DWELL:
                dwell_s = max((step for step in DWELL_STEPS_S if step < self.dwell_s), default=self.dwell_s)
                return dataclasses.replace(self, dwell_s=dwell_s)
            case Adjustment.LENGTHEN_DWELL:
                dwell_s = min((step for step in DWELL_STEPS_S if step > self.dwell_s), default=self.dwell_s)
                return dataclasses.replace(self, dwell_s=dwell_s)
            case Adjustment.CYCLE_HEAD_SPEED:
                head_speed = min((step for step in HEAD_SPEED_STEPS if step > self.head_speed), default=None)
                return dataclasses.replace(self, head_speed=head_speed or HEAD_SPEED_STEPS[0])
            case Adjustment.SWITCH_PALETTE_SIDE:
                side = PaletteSide.LEFT if self.palette_side == PaletteSide.RIGHT else PaletteSide.RIGHT
                return dataclasses.replace(self, palette_side=side)


def load_settings(path: Path) -> PointerSettings:
    """Return the settings in `path`, with the default for each field that is missing or invalid.

    An invalid file logs a warning and never raises, because its user may be unable to edit it without the pointer.
    """
    settings, errors = _read_settings(path)
    if errors:
        log.warning("%s cannot be used in full, so defaults apply: %s.", path, "; ".join(errors[:MAX_REPORTED_ERRORS]))
    return settings


def save_settings(settings: PointerSettings, path: Path) -> None:
    """Write `settings` to `path`. A failure only logs a warning, so that a full disk does not stop the pointer."""
    try:
        _back_up_invalid_file(path)
        save_json(path, {"version": SETTINGS_VERSION, **dataclasses.asdict(settings)}, indent=2)
    except OSError as error:
        log.warning("The settings apply only until you quit, because %s cannot be written (%s).", path, error.strerror)


def _back_up_invalid_file(path: Path) -> None:
    """Copy a file that has errors: it may be from a newer version, or have only a typo."""
    if not path.is_file():
        return
    _, errors = _read_settings(path)
    if errors:
        backup_path = write_unique_file(path.with_name(f"{path.name}.bak"), path.read_bytes())
        log.warning("The previous content of %s was saved as %s.", path, backup_path.name)


def _read_settings(path: Path) -> tuple[PointerSettings, list[str]]:
    """Return the settings and the file's errors. Each field is validated separately, so an error affects no other."""
    settings = PointerSettings()
    try:
        document = read_json(path, max_bytes=MB)
    except FileNotFoundError:
        return settings, []
    except OSError as error:
        return settings, [str(error)]
    except DataFormatError as error:
        return settings, [error.detail]
    accepted_versions = (f"{SETTINGS_VERSION}", f"{SETTINGS_VERSION}.0")
    if not isinstance(document, dict) or str(document.pop("version", SETTINGS_VERSION)) not in accepted_versions:
        return settings, [f"it is not a settings file of version {SETTINGS_VERSION}"]
    errors = []
    for name, value in document.items():
        try:
            settings = _replace_field(settings, name, value)
        except ValueError as error:
            errors.append(str(error))
    return settings, errors


def _replace_field(settings: PointerSettings, name: str, value: object) -> PointerSettings:
    """Return a copy of `settings` with the JSON `value` in the field `name`, or raise `ValueError`."""
    if name not in _ALLOWED_VALUES:
        raise ValueError(f"there is no setting called {name[:30]!r}")
    if name == "palette_side" and isinstance(value, str):
        value = value.strip().lower()
    try:
        settings = convert_json(dataclasses.asdict(settings) | {name: value}, PointerSettings)
    except ValueError as error:
        raise _create_value_error(name, value) from error
    if name == "pause_key":
        with suppress(OutputError):  # pynput is unavailable, which the pointer reports when it starts
            normalize_hotkey(settings.pause_key)
    return settings


def _create_value_error(name: str, value: object) -> ValueError:
    return ValueError(f"{name} must be {_ALLOWED_VALUES[name]}, not {value!r:.30}")
