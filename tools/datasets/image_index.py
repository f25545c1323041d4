"""List the files of a dataset directory, and resolve the image that a record refers to."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from .file_names import is_image_file, normalize_file_name, normalize_upload_name, remove_upload_prefix
from .records import Record
from .splits import SplitFiles, infer_split
from .types import LabelError
from .validation import UnusableImageError

MAX_FILE_COUNT = 2_000_000
_EXCLUDED_DIRECTORIES = ("__MACOSX", "SegmentationClass", "SegmentationObject")
_ULTRALYTICS_PREDICTION_DIRECTORIES = ("detect", "obb", "pose", "segment")  # under "runs"
_CONVENTIONAL_IMAGE_DIRECTORIES = ("images", "JPEGImages")


def _list_files(root: Path) -> list[Path]:
    """Return the regular files under `root`, following links, without hidden files and excluded directories."""
    files = []
    visited_directories = set()
    for directory, subdirectory_names, file_names in os.walk(root, followlinks=True):
        real_directory = Path(directory).resolve()
        if real_directory in visited_directories:
            subdirectory_names.clear()
            continue
        visited_directories.add(real_directory)
        excluded = _ULTRALYTICS_PREDICTION_DIRECTORIES if real_directory.name == "runs" else _EXCLUDED_DIRECTORIES
        subdirectory_names[:] = sorted(
            name for name in subdirectory_names if not name.startswith(".") and name not in excluded
        )
        files += [Path(directory, name) for name in sorted(file_names) if not name.startswith(".")]
        if len(files) > MAX_FILE_COUNT:
            raise LabelError(
                f"{root} contains more than {MAX_FILE_COUNT:,} files. Give the directory that contains the labels."
            )
    return [path for path in files if path.is_file()]


class ImageIndex:
    """The files under a dataset's root directory, with its images indexed by name.

    Label files name images by paths on other machines, or not at all, so images are looked up by name.
    """

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise LabelError(f"{root} is not a directory. Give the one that contains both the images and their labels.")
        self.root = root
        self.files = _list_files(root)
        self.images = [path for path in self.files if is_image_file(path)]
        self._split_files = SplitFiles(self.files)
        self._images_by_key = self._index_images(normalize_file_name)
        self._image_ancestors = {directory for directory, _ in self._images_by_key}
        self._image_roots_by_label_path: dict[Path, Path] = {}
        self._reserved_images: set[Path] = set()

    def reserve_images(self, records: Iterable[Record]) -> None:
        """Exclude the images that `records` name exactly from matching a name that has an upload prefix."""
        for record in records:
            self._reserved_images.update(self._find_by_name(record))

    def get_split(self, record: Record, image_path: Path) -> str:
        """Return the split of `image_path`: by a split file, else by its directories, else by the label file's path."""
        return (
            self._split_files.get_split(image_path)
            or self._infer_directory_split(image_path)
            or self._infer_record_split(record)
            or "train"
        )

    def has_image(self, record: Record) -> bool:
        """Return whether exactly one image matches `record` best."""
        try:
            self.find_image(record)
        except UnusableImageError:
            return False
        return True

    def find_image(self, record: Record) -> Path:
        """Return the path of the image of `record`.

        Raises:
            UnusableImageError: If no image matches, or two match equally well.
        """
        image_root = self._get_image_root(record)
        declared_path = PureWindowsPath(record.image_name)  # accepts both path separators
        split = self._infer_record_split(record)
        candidates = [
            path
            for path in self._find_by_name(record) or self._find_upload_source(image_root, declared_path.name)
            if not split or self._infer_directory_split(path) in (None, split)
        ]
        if not candidates:
            raise UnusableImageError("there is no such image")

        def score_candidate(path: Path) -> tuple[int, bool]:
            component_pairs = zip(reversed(path.parts), reversed(declared_path.parts), strict=False)
            matching_count = sum(actual == declared for actual, declared in component_pairs)
            return matching_count, path.parent in (image_root, image_root / "images")

        best, *others = sorted(candidates, key=score_candidate, reverse=True)
        if others and score_candidate(others[0]) == score_candidate(best):
            raise UnusableImageError(f"it could be {best.relative_to(self.root)} or {others[0].relative_to(self.root)}")
        return best

    def _find_by_name(self, record: Record) -> list[Path]:
        """Return the images that have the name that `record` declares, within the declared parent if it exists."""
        image_root = self._get_image_root(record)
        declared_path = PureWindowsPath(record.image_name)
        declared_parent = image_root / declared_path.parent.name
        if declared_path.parent.name and declared_parent in self._image_ancestors:
            return self._images_by_key.get((declared_parent, normalize_file_name(declared_path.name)), [])
        for name in (declared_path.name, unquote(declared_path.name), PureWindowsPath(record.fallback_image_name).name):
            matches = self._images_by_key.get((image_root, normalize_file_name(name)))
            if matches:
                return matches
        return []

    def _find_upload_source(self, image_root: Path, name: str) -> list[Path]:
        """Return the unreserved images under `image_root` that Label Studio may have renamed to `name`."""
        original_name = remove_upload_prefix(name)
        if original_name == name:
            return []
        matches = self._images_by_upload_key.get((image_root, normalize_upload_name(unquote(original_name))), [])
        return [path for path in matches if path not in self._reserved_images]

    @cached_property
    def _images_by_upload_key(self) -> dict[tuple[Path, str], list[Path]]:
        return self._index_images(normalize_upload_name)

    def _index_images(self, normalize_name: Callable[[str], str]) -> dict[tuple[Path, str], list[Path]]:
        """Return the images by each ancestor directory, paired with their normalized name or stem."""
        images_by_key: dict[tuple[Path, str], list[Path]] = {}
        for path in self.images:
            for directory in self._list_ancestors(path):
                for name in (path.name, path.stem):
                    images_by_key.setdefault((directory, normalize_name(name)), []).append(path)
        return images_by_key

    def _get_image_root(self, record: Record) -> Path:
        if record.label_path not in self._image_roots_by_label_path:
            self._image_roots_by_label_path[record.label_path] = self._find_image_root(record)
        return self._image_roots_by_label_path[record.label_path]

    def _find_image_root(self, record: Record) -> Path:
        """Return the directory that contains the images of `record.label_path`, by the conventions of the formats."""
        label_path = record.label_path
        ancestors = self._list_ancestors(label_path)
        common_ancestor = next((directory for directory in ancestors if directory in self._image_ancestors), self.root)
        candidates = []
        if label_path.suffix.lower() == ".json" and not record.has_own_label_file:
            subset = label_path.stem.rpartition("_")[2]  # "val2017" for instances_val2017.json
            candidates += [common_ancestor / subset, common_ancestor / "images" / subset]
        if common_ancestor != ancestors[0]:  # images/train for labels/train
            subdirectories = label_path.parent.relative_to(common_ancestor).parts[1:]
            candidates += [common_ancestor.joinpath(name, *subdirectories) for name in _CONVENTIONAL_IMAGE_DIRECTORIES]
        return next((directory for directory in candidates if directory in self._image_ancestors), common_ancestor)

    def _list_ancestors(self, path: Path) -> list[Path]:
        """Return the directories from the parent of `path` up to the root."""
        return [self.root / parent for parent in path.relative_to(self.root).parents]

    def _infer_directory_split(self, path: Path) -> str | None:
        directory_names = path.relative_to(self.root).parts[:-1]
        return infer_split(*reversed(directory_names))

    def _infer_record_split(self, record: Record) -> str | None:
        split = record.split or self._infer_directory_split(record.label_path)
        if split is None and not record.has_own_label_file:
            return infer_split(record.label_path.stem)
        return split
