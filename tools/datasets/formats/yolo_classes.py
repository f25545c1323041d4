"""Resolve YOLO's class indices to names, from a data.yaml or from a class list such as classes.txt."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....engines.common.limits import check_type
from ..parsing import format_reason, parse_name, read_label_file, read_text_lines
from ..types import LabelError
from .yaml_loader import parse_yaml

_CLASS_LIST_FILE_NAMES = ("classes.txt", "labels.txt", "_darknet.labels")
_OUTER_SEARCH_DEPTH = 2  # how many directories above the labels may hold the data.yaml of an enclosing dataset


@dataclass
class ClassDefinitions:
    """The class names and keypoint layout of a YOLO dataset."""

    names: dict[int, str] = field(default_factory=dict)  # if empty, the indices are the names
    keypoint_shape: tuple[int, ...] = ()  # `kpt_shape`: the number of keypoints, and of values per keypoint
    keypoint_names: dict[str, Any] = field(default_factory=dict)  # `kpt_names`, by class index or name; unvalidated
    mirror_order: Any = None  # `flip_idx`: the index of each keypoint's mirror image; unvalidated
    declares_polygons: bool = False  # whether `task` is "segment" or "obb"


def is_class_list_file(path: Path) -> bool:
    """Return whether `path` is named as a text file with one class name per line."""
    return path.name.lower() in _CLASS_LIST_FILE_NAMES or path.suffix.lower() == ".names"


class ClassFileIndex:
    """The files of a dataset that may define classes. A file is read only when a label directory needs it."""

    def __init__(self, files: list[Path]) -> None:
        self._paths_by_directory: dict[Path, list[Path]] = {}
        for path in files:
            if is_class_list_file(path) or path.suffix.lower() in (".yaml", ".yml"):
                self._paths_by_directory.setdefault(path.parent, []).append(path)
        self._classes_by_paths: dict[tuple[Path, ...], ClassDefinitions | None] = {}
        self._classes_by_directory: dict[Path, ClassDefinitions] = {}

    def find_classes(self, label_directory: Path) -> ClassDefinitions:
        """Return the classes that apply to the label files in `label_directory`.

        The search order is: that directory and its ancestors, the entire dataset, and an enclosing dataset.
        """
        if label_directory not in self._classes_by_directory:
            self._classes_by_directory[label_directory] = self._search_classes(label_directory)
        return self._classes_by_directory[label_directory]

    def _search_classes(self, label_directory: Path) -> ClassDefinitions:
        for paths in self._iter_candidate_groups(label_directory):
            if paths not in self._classes_by_paths:
                self._classes_by_paths[paths] = _read_consistent_classes(paths)
            classes = self._classes_by_paths[paths]
            if classes is not None:
                return classes
        return ClassDefinitions()

    def _iter_candidate_groups(self, label_directory: Path) -> Iterator[tuple[Path, ...]]:
        for directory in (label_directory, *label_directory.parents):
            yield tuple(self._paths_by_directory.get(directory, ()))
        yield tuple(path for paths in self._paths_by_directory.values() for path in paths)
        for directory in label_directory.resolve().parents[:_OUTER_SEARCH_DEPTH]:
            yield tuple(directory.glob("data.yaml"))


def _read_consistent_classes(paths: tuple[Path, ...]) -> ClassDefinitions | None:
    """Return the classes on which `paths` agree. YAML files take precedence, because they also define keypoints."""
    yaml_classes = {path: _read_yaml_classes(path) for path in paths if not is_class_list_file(path)}
    classes_by_path = {path: classes for path, classes in yaml_classes.items() if classes is not None}
    if not classes_by_path:
        classes_by_path = {path: _read_class_list(path) for path in paths if is_class_list_file(path)}
    if not classes_by_path:
        return None
    first_path, *other_paths = classes_by_path
    for path in other_paths:
        if classes_by_path[path].names != classes_by_path[first_path].names:
            raise LabelError(f"{first_path} and {path} name different classes. Keep one.")
    return classes_by_path[first_path]


def _read_class_list(path: Path) -> ClassDefinitions:
    names = [line for line in read_text_lines(path) if line]
    if not names:
        raise LabelError(f"{path} names no class.")
    return ClassDefinitions(dict(enumerate(names)))


def _read_yaml_classes(path: Path) -> ClassDefinitions | None:
    """Return the classes that `path` defines, or None if it is an unrelated YAML file."""
    content = read_label_file(path)
    if b"names" not in content.lower() and path.stem.lower() not in ("data", "dataset"):
        return None
    try:
        document = parse_yaml(content)
        config = {key.lower(): value for key, value in document.items()} if isinstance(document, dict) else {}
        if "names" not in config and "nc" not in config and content.strip():
            return None
        return _parse_config(config)
    except ValueError as error:
        raise LabelError(f"{path} cannot be read: {format_reason(error)}.") from error


def _parse_config(config: dict[str, Any]) -> ClassDefinitions:
    names = config.get("names", [])
    if not isinstance(names, list | dict) or not (names or "nc" in config):
        raise ValueError("it has no list of `names`")
    indexed_names = names.items() if isinstance(names, dict) else enumerate(names)
    keypoint_shape = check_type(config.get("kpt_shape") or [], list, "`kpt_shape`")
    return ClassDefinitions(
        names={int(index): parse_name(name) for index, name in indexed_names},
        keypoint_shape=tuple(int(check_type(size, str, "an entry of `kpt_shape`")) for size in keypoint_shape),
        keypoint_names=check_type(config.get("kpt_names") or {}, dict, "`kpt_names`"),
        mirror_order=config.get("flip_idx"),
        declares_polygons=config.get("task") in ("segment", "obb"),
    )
