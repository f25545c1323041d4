"""Assign images to the training, validation and test splits."""

import dataclasses
import re
import zlib
from pathlib import Path, PureWindowsPath

from .file_names import get_image_stems, normalize_file_name
from .parsing import read_text_lines
from .types import AnnotatedImage

VALIDATION_FRACTION = 0.1
MAX_VALIDATION_COUNT = 250
_SPLIT_BY_KEYWORD = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}
_STOP_WORDS = {"annotations", "coco", "data", "dataset", "images", "json", "labels", "set", "split"}
_SPLIT_FILE_PATTERN = re.compile(r"(autosplit_)?(train|val|valid|validation|test)[0-9]*\.txt", re.IGNORECASE)
_SPLIT_PRECEDENCE = ("val", "test", "train")  # an image that is listed for two splits is held out
_OTHER_VOC_TASK_DIRECTORIES = ("Action", "Layout", "Segmentation")


def infer_split(*names: str) -> str | None:
    """Return the split of the first of the directory or file `names` that ends in a split keyword.

    For example, "val2017" is the validation split, but "test_tube" is no split.
    """
    for name in names:
        tokens = [token for token in re.findall("[a-z]+", name.lower()) if token not in _STOP_WORDS]
        if tokens and tokens[-1] in _SPLIT_BY_KEYWORD:
            return _SPLIT_BY_KEYWORD[tokens[-1]]
    return None


class SplitFiles:
    """The files of a dataset that list the images of a split, such as val.txt."""

    def __init__(self, files: list[Path]) -> None:
        self._splits_by_image_name: dict[str, set[str]] = {}
        image_stems = get_image_stems(files)
        for path in files:
            if not _SPLIT_FILE_PATTERN.fullmatch(path.name) or path.parent.name in _OTHER_VOC_TASK_DIRECTORIES:
                continue
            if normalize_file_name(path.stem) not in image_stems:  # otherwise it is that image's YOLO label file
                self._add_file(path)

    def _add_file(self, path: Path) -> None:
        split = infer_split(path.stem) or "train"
        for line in filter(None, read_text_lines(path)):
            entry = PureWindowsPath(line)  # accepts both path separators
            for name in (f"{entry.parent.name}/{entry.name}", entry.name):
                self._splits_by_image_name.setdefault(normalize_file_name(name), set()).add(split)

    def get_split(self, image_path: Path) -> str | None:
        """Return the split that lists `image_path`. An entry with its parent directory outranks a bare name."""
        for prefix in (f"{image_path.parent.name}/", ""):
            for name in (image_path.name, image_path.stem):
                splits = self._splits_by_image_name.get(normalize_file_name(prefix + name))
                if splits:
                    return min(splits, key=_SPLIT_PRECEDENCE.index)
        return None


def ensure_validation_split(images: list[AnnotatedImage]) -> list[AnnotatedImage]:
    """Return `images` with a validation split, holding out a deterministic `VALIDATION_FRACTION` if there is none.

    If all images are in one split, they are first reassigned to training.
    """
    if len({image.split for image in images}) == 1:
        images = [dataclasses.replace(image, split="train") for image in images]
    if any(image.split == "val" and image.annotations for image in images):
        return images
    group_keys = {_get_group_key(image) for image in images if image.split == "train" and image.annotations}
    target_count = max(1, round(VALIDATION_FRACTION * len(group_keys)))
    held_out_count = min(MAX_VALIDATION_COUNT, target_count, len(group_keys) - 1)
    held_out_keys = set(sorted(group_keys, key=zlib.crc32)[:held_out_count])
    return [
        dataclasses.replace(image, split="val")
        if image.split == "train" and _get_group_key(image) in held_out_keys
        else image
        for image in images
    ]


def _get_group_key(image: AnnotatedImage) -> bytes:
    """Return the name of the original image, so that Roboflow's augmented copies stay in one split."""
    return image.path.name.partition(".rf.")[0].encode(errors="replace")
