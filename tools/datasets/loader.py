"""Read a dataset directory in any supported format, and report the errors in it."""

import dataclasses
import logging
import os
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .file_names import is_image_file, normalize_file_name
from .formats import coco, cvat, dota, jsonl, label_studio, labelme, oxford_hand, pascal_voc, yolo
from .image_index import ImageIndex
from .records import FormatReader, Record
from .splits import ensure_validation_split
from .types import AnnotatedImage, Dataset, LabelError
from .validation import UnusableImageError, validate_record

log = logging.getLogger(__name__)

_PRIMARY_FORMATS: dict[str, FormatReader] = {
    "COCO": coco.read_records,
    "labels.jsonl": jsonl.read_records,
    "Pascal VOC": pascal_voc.read_records,
    "Oxford Hand": oxford_hand.read_records,
    "YOLO": yolo.read_records,
}
# These are read only if no primary format labels an image. A labeling tool's files are often kept beside their export,
# and the export has the splits and the selection of images that a model was trained on.
_FALLBACK_FORMATS: dict[str, FormatReader] = {
    "labelme": labelme.read_records,
    "CVAT XML": cvat.read_records,
    "DOTA": dota.read_records,
    "Label Studio": label_studio.read_records,
}
FORMATS = _PRIMARY_FORMATS | _FALLBACK_FORMATS
MAX_MESSAGE_COUNT = 20
MAX_DECODE_THREADS = 8
# The first format in `FORMATS` is read that annotates at least this fraction of the largest number of images.
MIN_FORMAT_COVERAGE = 0.9


@dataclass
class _ValidationReport:
    images: list[AnnotatedImage] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # about excluded images, and ambiguous class names
    warnings: list[str] = field(default_factory=list)  # about images that remain usable


class _RecordResult(NamedTuple):
    record: Record
    image_path: Path | None  # None if the image was not found
    image: AnnotatedImage | None  # None if the image is excluded
    messages: list[str]


def read_dataset(root: str | os.PathLike[str]) -> Dataset:
    """Read and validate the dataset under the directory `root`, detecting its format.

    Each excluded image and each corrected annotation is listed in `Dataset.warnings`.

    Raises:
        LabelError: If there are no labels, or most of the labeled images cannot be used.
    """
    index = ImageIndex(Path(root))
    labels = read_dominant_format(index, index.files, lambda record: bool(record.annotations))
    if labels is None:
        raise LabelError(f"{index.root} contains no labels. These formats are read: {', '.join(FORMATS)}.")
    format_name, records = labels
    index.reserve_images(records)
    report = _ValidationReport()
    _validate_records(index, records, report)
    is_mostly_unusable = len(report.errors) > len(report.images)
    if records[0].has_own_label_file:
        _handle_unlabeled_images(index, records, format_name, report)
    for first, second in _find_case_conflicts(Dataset(report.images).labels):
        report.errors.append(f"{root}: {first!r} and {second!r} differ only in case, and count as two classes.")
    dataset = Dataset(
        ensure_validation_split(report.images),
        warnings=report.errors + report.warnings,
        has_explicit_splits=len({image.split for image in report.images}) > 1,
    )
    messages = truncate_messages(dataset.warnings)
    if is_mostly_unusable or not dataset.labels:
        reason = "most of its labeled images cannot be used" if is_mostly_unusable else "no object is labeled"
        raise LabelError("\n".join([f"{root} was read as {format_name}, but {reason}.", *messages]))
    log.info("%s: %s, %d images of %s.", root, format_name, len(dataset.images), ", ".join(dataset.labels))
    for message in messages:
        log.warning("%s", message)
    return dataset


def truncate_messages(messages: list[str]) -> list[str]:
    """Return the first `MAX_MESSAGE_COUNT` of `messages`, followed by a count of the rest."""
    omitted_count = len(messages) - MAX_MESSAGE_COUNT
    if omitted_count <= 0:
        return messages
    return [*messages[:MAX_MESSAGE_COUNT], f"... and {omitted_count} more."]


def read_dominant_format(
    index: ImageIndex, files: list[Path], is_labeled: Callable[[Record], bool]
) -> tuple[str, list[Record]] | None:
    """Return the name and records of the format with the most labeled records, within `MIN_FORMAT_COVERAGE`.

    Return None if none of `files`, which are in `index`, is in any format.
    """
    records_by_format = {name: list(read_records(files)) for name, read_records in _PRIMARY_FORMATS.items()}
    has_primary_labels = any(
        is_labeled(record) and index.has_image(record) for records in records_by_format.values() for record in records
    )
    for name, read_records in _FALLBACK_FORMATS.items():
        try:
            records_by_format[name] = list(read_records(files))
        except LabelError:
            if not has_primary_labels:
                raise
    image_counts = {name: sum(map(is_labeled, records)) for name, records in records_by_format.items() if records}
    if not image_counts:
        return None
    if not any(image_counts.values()):  # report the errors of the format that parses best
        format_name = max(image_counts, key=lambda name: _count_annotated(records_by_format[name]))
        return format_name, records_by_format[format_name]
    eligible_counts = [
        count for name, count in image_counts.items() if name in _PRIMARY_FORMATS or not has_primary_labels
    ]
    min_count = MIN_FORMAT_COVERAGE * max(eligible_counts)
    format_name = next(name for name, count in image_counts.items() if count >= min_count)
    other_names = [name for name, count in image_counts.items() if count and name != format_name]
    if other_names:
        log.warning("%s also contains labels as %s, which are not read.", index.root, " and ".join(other_names))
    return format_name, records_by_format[format_name]


def _count_annotated(records: list[Record]) -> int:
    return sum(bool(record.annotations) for record in records)


def _validate_records(index: ImageIndex, records: list[Record], report: _ValidationReport) -> None:
    """Add the usable images of `records` to `report`, merging the records that refer to the same image."""
    results_by_path: dict[Path | None, list[_RecordResult]] = {}
    with ThreadPoolExecutor(min(MAX_DECODE_THREADS, os.cpu_count() or 1)) as pool:
        for result in pool.map(partial(_load_record, index), records):
            messages = report.warnings if result.image else report.errors
            messages.extend(result.messages)
            results_by_path.setdefault(result.image_path, []).append(result)
    for path, results in results_by_path.items():
        images = [result.image for result in results if result.image]
        if len(images) < len(results):
            continue
        image = images[0] if len(images) == 1 else _merge_images(images)
        if image:
            report.images.append(image)
        else:
            label_paths = " and ".join(str(result.record.label_path) for result in results[:2])
            report.errors.append(f"{path}: {label_paths} label it differently. Left out.")


def _load_record(index: ImageIndex, record: Record) -> _RecordResult:
    image_path = None
    try:
        # A background image has no label file, and is its own `label_path`.
        image_path = record.label_path if is_image_file(record.label_path) else index.find_image(record)
        if record.error:
            raise UnusableImageError(record.error)
        image, warnings = validate_record(record, image_path, index.get_split(record, image_path))
    except UnusableImageError as error:
        return _RecordResult(record, image_path, None, [f"{record.location}: {record.error or error}. Left out."])
    return _RecordResult(record, image_path, image, [f"{record.location}: {warning}." for warning in warnings])


def _merge_images(images: list[AnnotatedImage]) -> AnnotatedImage | None:
    """Merge the annotations that several files give for one image, as COCO's instance and keypoint files do.

    Of two annotations with the same label and box, the one with more points is kept. Return None if the files
    disagree: that is, if their union has more objects of a class than any single file.
    """
    entries = []
    max_label_counts = Counter[str]()
    for image in images:
        annotations_by_key = {
            (annotation.label, annotation.box or tuple(annotation.points.items())): annotation
            for annotation in image.annotations
        }
        entries += annotations_by_key.items()
        max_label_counts |= Counter(annotation.label for annotation in annotations_by_key.values())
    merged = tuple(dict(sorted(entries, key=lambda entry: len(entry[1].points))).values())
    if Counter(annotation.label for annotation in merged) != max_label_counts:
        return None
    split = next((image.split for image in images if image.split != "train"), "train")
    return dataclasses.replace(images[0], annotations=merged, split=split)


def _handle_unlabeled_images(
    index: ImageIndex, records: list[Record], format_name: str, report: _ValidationReport
) -> None:
    """Add images without a label file to `report`: as background for YOLO, by its convention, and else as errors."""
    for path in _find_unlabeled_images(index, records):
        if format_name == "YOLO":
            record = Record(path, path.stem, warning="it has no label file, and counts as background")
            _validate_records(index, [record], report)
        else:
            report.errors.append(f"{path}: it has no label file. Left out.")


def _find_unlabeled_images(index: ImageIndex, records: list[Record]) -> list[Path]:
    """Return the images that have no label file, in directories where other images have one."""
    labeled_paths = set()
    for record in records:
        with suppress(UnusableImageError):
            labeled_paths.add(index.find_image(record))
    labeled_directories = {path.parent for path in labeled_paths}
    labeled_stems = {normalize_file_name(record.image_name) for record in records}
    return [
        path
        for path in index.images
        if path.parent in labeled_directories
        and path not in labeled_paths
        and normalize_file_name(path.stem) not in labeled_stems
    ]


def _find_case_conflicts(labels: list[str]) -> list[tuple[str, str]]:
    """Return the pairs of `labels` that differ only in case."""
    conflicts = []
    first_spellings: dict[str, str] = {}
    for label in labels:
        first_spelling = first_spellings.setdefault(label.casefold(), label)
        if first_spelling != label:
            conflicts.append((first_spelling, label))
    return conflicts
