"""CSV files of targets: the target of each frame of a recording, and a custom list for a live calibration."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ...engines.common.atomic_files import write_atomically
from ...engines.common.csv_files import CsvReader, open_csv
from ...engines.common.errors import DataFormatError
from ...engines.common.limits import MB
from ...engines.common.numbers import NumberKind
from ...engines.common.parameters import format_parameter
from ..errors import CalibrationError
from ..screen import Screen
from ..targets import ROLES, Target, spans_area

MAX_FILE_BYTES = 16 * MB
MIN_TARGET_COUNT = 4
MAX_LISTED_TARGET_COUNT = 200


def write_targets(targets: Mapping[int, Target], path: Path) -> None:
    """Write `targets`, which are keyed by frame index, to the targets file `path`."""
    lines = ["frame,x,y,role\n"]
    for frame_index, target in sorted(targets.items()):
        x, y = target.position_px
        lines.append(f"{frame_index},{x:g},{y:g},{target.role}\n")
    write_atomically(path, "".join(lines).encode())


def read_targets(path: str | os.PathLike[str], screen: Screen) -> dict[int, Target]:
    """Read a targets file, which states the target that was displayed in each frame of a recording.

    Args:
        path: A CSV file with the columns `frame`, `x`, `y` and optionally `role`.
        screen: The screen that displayed the targets. Percentages in `x` and `y` refer to its size.

    Returns:
        The target of each frame that has one, by frame index.

    Raises:
        CalibrationError: If the file is unreadable or malformed, if a target is off the screen, or if there are fewer
            than four calibration positions or they are collinear.
    """
    targets: dict[int, Target] = {}
    try:
        with open_csv(Path(path), ("frame", "x", "y"), max_bytes=MAX_FILE_BYTES) as reader:
            for row in _iter_target_rows(reader):
                frame_index = _parse_frame_index(row, reader)
                target = _parse_target(row, reader, screen)
                if targets.setdefault(frame_index, target) != target:
                    raise ValueError(f"frame {frame_index} already has another dot")
        _check_coverage(targets.values(), screen)
    except DataFormatError as error:
        raise CalibrationError(f"The targets file {path} cannot be used: {error.detail}.") from error
    return targets


def read_target_list(path: str | os.PathLike[str], screen: Screen) -> list[Target]:
    """Return the targets in the CSV file `path`, in order, rounded to integer pixels. It raises as `read_targets`."""
    targets: list[Target] = []
    try:
        with open_csv(Path(path), ("x", "y"), max_bytes=MAX_FILE_BYTES) as reader:
            for row in _iter_target_rows(reader):
                if len(targets) == MAX_LISTED_TARGET_COUNT:
                    raise ValueError(f"there are more than {MAX_LISTED_TARGET_COUNT} dots. Give fewer")
                target = _parse_target(row, reader, screen)
                if target.pursuit:
                    raise ValueError(
                        "role is 'pursuit', which needs a position per frame. "
                        f"Remove the row and use {format_parameter('pursuit', True)}"
                    )
                x, y = target.position_px
                targets.append(target._replace(position_px=(round(x), round(y))))
        _check_coverage(targets, screen)
    except DataFormatError as error:
        raise CalibrationError(f"The list of dots {path} cannot be used: {error.detail}.") from error
    return targets


def _iter_target_rows(reader: CsvReader) -> Iterator[dict[str, str]]:
    """Yield all rows except those with an empty x and y. A truncated row is yielded, so that parsing reports it."""
    for row in reader.iter_rows():
        if row.get("x") != "" or row.get("y") != "":
            yield row


def _parse_frame_index(row: dict[str, str], reader: CsvReader) -> int:
    value = reader.parse_number(row.get("frame", ""), "frame", NumberKind.COUNT)
    if value < 0 or not value.is_integer():
        raise ValueError(f"frame must be an integer from 0; got {row['frame']}")
    return int(value)


def _parse_target(row: dict[str, str], reader: CsvReader, screen: Screen) -> Target:
    x = reader.parse_coordinate(row.get("x", ""), "x").to_pixels(screen.size_px[0])
    y = reader.parse_coordinate(row.get("y", ""), "y").to_pixels(screen.size_px[1])
    if not screen.contains_point((x, y)):
        raise ValueError(f"the dot at {x:g}, {y:g} is off the {screen} screen. Check the screen's size")
    role = row.get("role", "").lower() or "calibration"
    if role not in ROLES:
        raise ValueError(f"role must be one of {', '.join(ROLES)}; got {role[:20]!r}")
    return Target((x, y), validation=role == "validation", moving=role == "head", pursuit=role == "pursuit")


def _check_coverage(targets: Iterable[Target], screen: Screen) -> None:
    positions_px = list({target.position_px for target in targets if not (target.validation or target.pursuit)})
    has_enough_positions = len(positions_px) >= MIN_TARGET_COUNT
    is_normalized = bool(positions_px) and max(map(max, positions_px)) <= 1  # probably fractions of the screen
    if (has_enough_positions or is_normalized) and not spans_area(positions_px, screen):
        raise DataFormatError(
            "its dots lie on one line or in one spot. Give x and y in pixels, or as 10%, spread over the screen"
        )
    if not has_enough_positions:
        raise DataFormatError(
            f"it has {len(positions_px)} different dots, and a calibration needs at least {MIN_TARGET_COUNT}"
        )
