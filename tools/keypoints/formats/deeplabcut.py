"""Read a DeepLabCut project without modifying it, and export labels in its directory layout."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from ....engines.common.atomic_files import write_atomically
from ....engines.common.csv_files import format_csv_row
from ....engines.common.limits import MAX_DOCUMENT_BYTES, MAX_PATH_PARTS, check_type, read_bytes_limited
from ....realtime.keypoints.csv_writer import SCORER, format_header
from ....realtime.keypoints.skeleton import Skeleton, infer_symmetric_pairs
from ...datasets import LabelError
from ...datasets.file_names import is_image_file
from ...datasets.formats.yaml_loader import parse_yaml
from ...datasets.parsing import parse_name
from ...jobs.video_files import list_videos
from ..dataset import KeypointSample
from ..errors import create_multi_animal_error, create_read_error
from ..media import add_media_source
from ..project import NOT_VISIBLE, KeypointLabel, Project, ProjectFrame
from .deeplabcut_csv import LABEL_COORDS, LabelTable, read_label_table

log = logging.getLogger(__name__)
LABELED_DATA_DIRECTORY = "labeled-data"
_CONFIG_FILE_NAME = "config.yaml"


class _Config(NamedTuple):
    """The parts of `config.yaml` that are used."""

    scorer: str
    is_multi_animal: bool
    keypoint_names: list[str]
    edges: list[tuple[str, ...]]
    video_paths: list[Path]


def _get_config_items(document: dict[str, Any], key: str) -> list[Any]:
    return list(check_type(document.get(key) or [], list | dict, key))


def _parse_config(document: dict[str, Any]) -> _Config:
    """Parse `document`, in which every scalar is a string, so that a keypoint may be named `no` or `1`."""
    scorer = str(document.get("scorer"))
    if str(document.get("multianimalproject")).lower() in ("true", "yes", "on"):
        if len(_get_config_items(document, "individuals")) != 1:
            return _Config(scorer, True, [], [], [])
        name_keys = ("multianimalbodyparts", "uniquebodyparts")
    else:
        name_keys = ("bodyparts",)
    keypoint_names = [parse_name(name) for key in name_keys for name in _get_config_items(document, key)]
    edges = [
        tuple(map(parse_name, check_type(edge, list | dict | str, "an edge of the skeleton")))
        for edge in _get_config_items(document, "skeleton")
    ]
    video_sets = check_type(document.get("video_sets") or [], list | dict | str, "video_sets")
    video_paths = [Path(check_type(name, str, "a video's path")) for name in video_sets]
    return _Config(scorer, False, keypoint_names, edges, video_paths)


def _load_config(root: Path) -> _Config:
    path = root / _CONFIG_FILE_NAME
    try:
        document = parse_yaml(read_bytes_limited(path, MAX_DOCUMENT_BYTES)) if path.exists() else None
        return _parse_config(check_type(document or {}, dict, "its content"))
    except ValueError as error:
        raise create_read_error(path, "a DeepLabCut configuration", error) from error


def _find_project_root(path: Path) -> Path:
    directory = path if path.is_dir() else path.absolute().parent
    if directory.absolute().parent.name == LABELED_DATA_DIRECTORY:
        return directory.absolute().parents[1]
    return directory


def _find_label_tables(root: Path, scorer: str) -> list[Path]:
    """Return one table per directory, preferring that of `scorer`. HDF5 copies contain pickles, and are not read."""
    table_paths = []
    for directory in (root, *sorted((root / LABELED_DATA_DIRECTORY).glob("*/"))):
        paths = sorted(path for path in directory.iterdir() if path.name.lower().startswith("collecteddata"))
        csv_paths = [path for path in paths if path.suffix.lower() == ".csv"]
        preferred_paths = [path for path in csv_paths if path.stem in ("CollectedData", f"CollectedData_{scorer}")]
        csv_paths = preferred_paths[:1] or csv_paths
        if len(csv_paths) > 1:
            raise LabelError(f"{directory} has both {csv_paths[0].name} and {csv_paths[1].name}. Give the one to open.")
        if not csv_paths and any(path.suffix == ".h5" for path in paths):
            log.warning("%s has its labels only as HDF5, which is not read. Save them as CSV too.", directory)
        table_paths += csv_paths
    return table_paths


def _resolve_image_path(root: Path, table_path: Path, components: tuple[str, ...]) -> str:
    """Return the image's path relative to `root`, or its expected path if it is missing.

    A table may contain another machine's absolute path, so each suffix of the path is tried, and then the table's
    own directory.
    """
    components = components[-MAX_PATH_PARTS:]
    candidates = [
        Path(*components[start:]) for start in range(len(components)) if not PureWindowsPath(components[start]).anchor
    ]
    candidates.append(table_path.parent.relative_to(root) / components[-1])
    return next((path for path in candidates if (root / path).is_file()), candidates[0]).as_posix()


def _create_skeleton(config: _Config, tables: Mapping[Path, LabelTable]) -> Skeleton:
    table_names = [name for table in tables.values() for name in table.keypoint_names]
    names = Skeleton(tuple(dict.fromkeys([*config.keypoint_names, *table_names]))).points  # Validate the names first.
    # DeepLabCut's own template has edges between keypoints that do not exist.
    edges = tuple((edge[0], edge[1]) for edge in config.edges if len(edge) == len(set(edge) & set(names)) == 2)
    return Skeleton(names, edges, infer_symmetric_pairs(names))


def _create_labeled_frames(root: Path, tables: Mapping[Path, LabelTable]) -> list[ProjectFrame]:
    frames_by_path: dict[str, ProjectFrame] = {}
    for table_path, table in tables.items():
        for components, points in table.points_by_image.items():
            image_path = _resolve_image_path(root.absolute(), table_path, components)
            labels: dict[str, KeypointLabel] = {}
            if points:
                labels = {name: points.get(name, NOT_VISIBLE) for name in table.keypoint_names}
            frame = ProjectFrame(image_path, labels)
            if frames_by_path.setdefault(image_path, frame) != frame:
                raise LabelError(f"{table_path} labels {image_path} differently from another row or table. Keep one.")
    return list(frames_by_path.values())


def _iterate_extracted_frames(root: Path) -> Iterator[ProjectFrame]:
    """Yield the images that DeepLabCut has extracted, except the copies on which it has drawn labels."""
    for path in sorted(root.glob(f"{LABELED_DATA_DIRECTORY}/*/[!.]*")):
        if is_image_file(path) and not path.parent.name.endswith("_labeled"):
            yield ProjectFrame(path.relative_to(root).as_posix())


def load_deeplabcut_project(path: Path) -> Project | None:
    """Read a project directory, its `config.yaml` or one label table as an external project.

    In a frame that has any label, a keypoint with empty cells is not visible. Return None if there is neither a table
    nor a configuration with body parts.
    """
    root = _find_project_root(path)
    config = _load_config(root)
    if config.is_multi_animal:
        raise create_multi_animal_error(root)
    is_single_table = path.suffix.lower() == ".csv"
    table_paths = [path] if is_single_table else _find_label_tables(root, config.scorer)
    if not table_paths and not config.keypoint_names:
        return None
    tables = {table_path.absolute(): read_label_table(table_path) for table_path in table_paths}
    try:
        skeleton = _create_skeleton(config, tables)
    except ValueError as error:
        raise create_read_error(path, "a DeepLabCut project", error) from error
    project = Project(root, skeleton, _create_labeled_frames(root, tables), is_external=True)
    if not is_single_table:
        project.add_frames(_iterate_extracted_frames(root))
    for video_path in (*list_videos(root / "videos"), *filter(Path.is_file, config.video_paths)):
        add_media_source(project, video_path)
    return project


def write_label_tables(
    root: Path, skeleton: Skeleton, samples: Sequence[KeypointSample], image_paths: Sequence[str]
) -> None:
    """Write one label table per image directory. `image_paths` has the path of each sample, relative to `root`."""
    rows_by_directory: dict[Path, list[str]] = {}
    for image_path, sample in zip(image_paths, samples, strict=True):
        cells = [None if math.isnan(value) else value for value in sample.xy.ravel().tolist()]
        rows_by_directory.setdefault((root / image_path).parent, []).append(format_csv_row([image_path, *cells]))
    header = format_header(skeleton.points, LABEL_COORDS)
    for directory, rows in rows_by_directory.items():
        write_atomically(directory / f"CollectedData_{SCORER}.csv", "".join([header, *rows]).encode())
