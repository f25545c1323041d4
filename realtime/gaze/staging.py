"""The name `NAME.incomplete.csv`, under which a recording is written until it replaces `NAME.csv`."""

import re
from pathlib import Path

from ...engines.common.atomic_files import generate_numbered_paths
from .event_tables import TABLE_COLUMNS, get_table_path
from .recording_metadata import get_metadata_path

_STAGING_STEM_PATTERN = re.compile(r"(.+)\.incomplete(?:-\d+)?")


def generate_staging_path(path: Path) -> Path:
    """Return a path beside the target of `path` that is unused, as are those of its metadata and tables."""
    path = path.resolve()
    for candidate in generate_numbered_paths(path.with_name(f"{path.stem}.incomplete{path.suffix or '.csv'}")):
        table_paths = [get_table_path(candidate, table_name) for table_name in TABLE_COLUMNS]
        if not any(map(Path.exists, (candidate, get_metadata_path(candidate), *table_paths))):
            return candidate
    raise AssertionError("generate_numbered_paths is infinite")


def find_original_recording(path: Path) -> Path | None:
    """Return the existing recording that the staged recording `path` was to replace, or None if there is none."""
    match = _STAGING_STEM_PATTERN.fullmatch(path.stem)
    if match is None:
        return None
    original_path = path.with_stem(match[1])
    return original_path if original_path.exists() else None
