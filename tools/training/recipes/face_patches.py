"""The face tracker's training samples: upright patches around faces, and around negatives."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ....engines import open_engine
from ....realtime.detection.detector import Detector
from ....realtime.eyes.eye_estimator import FACE_DETECTOR_MODEL
from ....realtime.eyes.face_tracker import estimate_initial_pose
from ....realtime.eyes.landmarks import (
    FACE_CROP_OFFSET_IOD,
    FACE_CROP_WIDTH_IOD,
    FACE_POINTS,
    FACE_SIZE_WH,
    create_face_crop,
)
from ....realtime.geometry.boxes import compute_centers
from ....realtime.geometry.crop import Crop
from ..data_files import is_held_out
from ..gaze.face_photos import FIRST_TRAINING_SEED, FacePhoto, LabeledFace, load_teacher_photos, render_random_photos
from ..gaze.patch_cache import Arrays, Job, extract_patch, load_or_prepare, stack_rows
from .face_negatives import MOSTLY_FACE_FREE_SUBDIRECTORIES, flip_vertically, load_cat_photos, load_dog_photos

PATCH_SIZE = 120
# The fraction of the training samples from each source. The cache stores a source as its index here.
SOURCE_FRACTIONS = {
    "portraits": 0.33,
    "studio": 0.15,
    "scenes": 0.2,
    "rendered": 0.12,
    "false_detections": 0.14,
    "backgrounds": 0.06,
}
_SOURCES_BY_SUBDIRECTORY = {
    "eyes/lfw": "portraits",
    "eyes/muct/images": "studio",
    "eyes/london/images": "studio",
    "hands/train/images": "scenes",
    "hands/closeups/images": "scenes",
    "backgrounds": "scenes",
}
_JOBS_PER_DIRECTORY = 8
_RENDERED_FACE_COUNT = 6000
_RENDERED_FACES_PER_JOB = 400
_MIN_RELIABLE_INTEROCULAR_PX = 35  # the teacher's points are less accurate on smaller faces
_FALSE_DETECTION_MIN_SCORE = 0.12
_MAX_DETECTIONS_PER_PHOTO = 6

type _Row = dict[str, object]


def create_row(photo: FacePhoto, crop: Crop, source: str, face: LabeledFace | None = None) -> _Row:
    """Return the patch around `crop` with its labels. Without a `face`, it is a negative."""
    crop = dataclasses.replace(crop, size_wh=(PATCH_SIZE, PATCH_SIZE))
    return {
        "patches": extract_patch(crop, photo.gray),
        "points": crop.to_crop(face.landmarks) - (PATCH_SIZE - 1) / 2 if face else np.zeros((len(FACE_POINTS), 2)),
        "facing": crop.rotate_to_crop(*face.facing) if face else np.zeros(2),
        "is_face": float(face is not None),
        "weights": min(1.0, face.pose.interocular_px / _MIN_RELIABLE_INTEROCULAR_PX) if face else 0.0,
        "source": list(SOURCE_FRACTIONS).index(source),
        "is_held_out": is_held_out(photo.name),
    }


def create_face_rows(photos: Sequence[FacePhoto], source: str) -> list[_Row]:
    """Return a row for each face in `photos`."""
    return [create_row(photo, create_face_crop(face.pose), source, face) for photo in photos for face in photo.faces]


def _sample_background_crop(rng: np.random.Generator, photo: FacePhoto) -> Crop:
    """Return a crop that has no face of about the tracked size near its center."""
    height, width = photo.gray.shape
    poses = [face.pose for face in photo.faces]
    # The x, y and size of the crop that would track each face.
    faces = [
        (pose.x, pose.y + FACE_CROP_OFFSET_IOD * pose.interocular_px, FACE_CROP_WIDTH_IOD * pose.interocular_px)
        for pose in poses
    ]
    faces += [(*compute_centers(box), 1.3 * (box[2] - box[0])) for box in photo.ignored_boxes]
    while True:
        size = min(width, height) * rng.uniform(0.12, 1)
        x, y = rng.uniform(0.1, 0.9, 2) * (width, height)
        if all(
            np.hypot(x - face_x, y - face_y) > 0.45 * size or not 0.35 < face_size / size < 2.8
            for face_x, face_y, face_size in faces
        ):
            return Crop(x, y, size / FACE_SIZE_WH[0], rng.normal(0, 0.3), FACE_SIZE_WH)


def _create_false_detection_rows(photos: Sequence[FacePhoto]) -> list[_Row]:
    """Return what the shipped detector finds in `photos`, which show no face. The tracker must reject these."""
    with open_engine(FACE_DETECTOR_MODEL, "cpu") as engine:
        detector = Detector.from_model(FACE_DETECTOR_MODEL, engine)
        return [
            create_row(photo, create_face_crop(estimate_initial_pose(detection)), "false_detections")
            for photo in photos
            for detection in detector(photo.gray, _FALSE_DETECTION_MIN_SCORE)[:_MAX_DETECTIONS_PER_PHOTO]
        ]


def _prepare_labeled_photos(data_directory: Path, label_directory: Path, subdirectory: str, job_index: int) -> Arrays:
    rng = np.random.default_rng([job_index, *subdirectory.encode()])
    selection = slice(job_index, None, _JOBS_PER_DIRECTORY)
    photos = load_teacher_photos(data_directory, label_directory, subdirectory, selection)
    source = _SOURCES_BY_SUBDIRECTORY[subdirectory]
    rows = create_face_rows(photos, source)
    rows += [create_row(photo, _sample_background_crop(rng, photo), "backgrounds") for photo in photos]
    if source == "scenes":
        rows += _create_false_detection_rows([flip_vertically(photo) for photo in photos])
    if subdirectory in MOSTLY_FACE_FREE_SUBDIRECTORIES:
        rows += _create_false_detection_rows([photo for photo in photos if photo.is_face_free])
    return stack_rows(rows)


def _prepare_animal_photos(load_photos: Callable[[Path], list[FacePhoto]], data_directory: Path) -> Arrays:
    return stack_rows(_create_false_detection_rows(load_photos(data_directory)))


def _prepare_rendered_faces(data_directory: Path, label_directory: Path, first_seed: int) -> Arrays:
    backgrounds = load_teacher_photos(data_directory, label_directory, "backgrounds")
    photos = render_random_photos(_RENDERED_FACES_PER_JOB, backgrounds, first_seed)
    return stack_rows(create_face_rows(photos, "rendered"))


def _list_jobs(data_directory: Path, label_directory: Path) -> list[Job]:
    first_seeds = range(FIRST_TRAINING_SEED, FIRST_TRAINING_SEED + _RENDERED_FACE_COUNT, _RENDERED_FACES_PER_JOB)
    return [
        partial(_prepare_animal_photos, load_cat_photos, data_directory),
        partial(_prepare_animal_photos, load_dog_photos, data_directory),
        *(
            partial(_prepare_labeled_photos, data_directory, label_directory, subdirectory, job_index)
            for subdirectory in _SOURCES_BY_SUBDIRECTORY
            for job_index in range(_JOBS_PER_DIRECTORY)
        ),
        *(partial(_prepare_rendered_faces, data_directory, label_directory, seed) for seed in first_seeds),
    ]


def load_patches(data_directory: Path, label_directory: Path, worker_count: int) -> Arrays:
    """Return all rows as arrays. They are prepared once by `worker_count` processes, and cached."""
    list_jobs = partial(_list_jobs, data_directory, label_directory)
    return load_or_prepare(label_directory / "face_patches.npz", list_jobs, worker_count)
