"""Prepare all of the eye net's training data as one set of arrays, in independent jobs."""

import dataclasses
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ....engines import open_engine
from ....realtime.eyes.eye_estimator import EYE_NET_MODEL
from ....realtime.eyes.landmarks import EYE_SIZE_WH
from ....realtime.geometry.crop import Crop
from ..data_files import is_held_out, list_files, read_gray_image
from ..random_choice import choose_item
from . import mpii, real_sets
from .eye_samples import can_be_redrawn, load_blink_samples
from .face_photos import FIRST_TRAINING_SEED, load_backgrounds, load_teacher_photos
from .label_rows import read_label_rows
from .pairs import EyePair, pack_pairs
from .patch_cache import Arrays, Job, concatenate_arrays, load_or_prepare
from .synthetic_sets import lower_lids, redraw_series, simulate_series

_SIMULATED_PERSON_COUNT = 1500
_SIMULATED_PEOPLE_PER_JOB = 100
# For each subdirectory of photos: its number of jobs, and the redrawn series per photo.
_PHOTO_SUBDIRECTORIES = {
    "eyes/muct/images": (12, 2.0),
    "eyes/london/images": (2, 4.0),
    "eyes/lfw": (16, 0.8),
    "gaze/dots/images": (4, 0.05),
}


def _derive_pairs(
    rng: np.random.Generator, data_directory: Path, pairs: Sequence[EyePair], redrawn_ratio: float, lowered_ratio: float
) -> list[Arrays]:
    """Return redrawn series and lowered lids, in the given ratios to the number of suitable `pairs`."""
    sharp_pairs = [pair for pair in pairs if all(map(can_be_redrawn, pair))]
    open_pairs = [pair for pair in pairs if pair[0].is_open and pair[1].is_open]
    backgrounds = load_backgrounds(data_directory)
    parts = []
    for _ in range(round(redrawn_ratio * len(sharp_pairs))):
        series_name = str(rng.random())
        series = redraw_series(rng, choose_item(rng, sharp_pairs), choose_item(rng, backgrounds))
        parts.append(pack_pairs("redrawn", series_name, series))
    lowered_pairs = [
        lower_lids(rng, choose_item(rng, open_pairs)) for _ in range(round(lowered_ratio * len(open_pairs)))
    ]
    return [*parts, pack_pairs("lowered", "", lowered_pairs)]


def _add_person_column(arrays: Arrays, person: int = 0) -> Arrays:
    """Add the number of the MPIIGaze person whose images the samples show; 0 for the other sets."""
    return arrays | {"person": np.full(len(arrays["series"]), person)}


def _prepare_mpii(data_directory: Path, sheet: str, seed: int) -> Arrays:
    rng = np.random.default_rng(seed)
    with open_engine(EYE_NET_MODEL, "cpu") as engine:
        pairs = mpii.load_sheet(data_directory / mpii.SUBDIRECTORY, sheet, engine, rng)
    person = pairs[0][0].name
    parts = [
        pack_pairs("mpii", person, pairs),
        *_derive_pairs(rng, data_directory, pairs, redrawn_ratio=0.08, lowered_ratio=0.2),
    ]
    return _add_person_column(concatenate_arrays(parts), mpii.get_person_number(person))


def _prepare_columbia(data_directory: Path, sheet_path: Path, seed: int) -> Arrays:
    rng = np.random.default_rng(seed)
    with open_engine(EYE_NET_MODEL, "cpu") as engine:
        pairs = list(real_sets.load_columbia_person(sheet_path, engine, rng))
    parts = [
        pack_pairs("columbia", sheet_path.stem, pairs),
        *_derive_pairs(rng, data_directory, pairs, redrawn_ratio=0.2, lowered_ratio=0.2),
    ]
    return _add_person_column(concatenate_arrays(parts))


def _prepare_unity(sheet_path: Path) -> Arrays:
    return _add_person_column(pack_pairs("unity", "", real_sets.load_unity_sheet(sheet_path), is_binocular=False))


def _prepare_photos(data_directory: Path, label_directory: Path, subdirectory: str, job_index: int) -> Arrays:
    job_count, redrawn_ratio = _PHOTO_SUBDIRECTORIES[subdirectory]
    rng = np.random.default_rng([job_index, *subdirectory.encode()])
    photos = load_teacher_photos(data_directory, label_directory, subdirectory, slice(job_index, None, job_count))
    with open_engine(EYE_NET_MODEL, "cpu") as engine:
        pairs = real_sets.load_photo_pairs([photo for photo in photos if not is_held_out(photo.name)], engine, rng)
    set_directory = (data_directory / subdirectory).parent
    if (set_directory / "labels.jsonl").exists():
        pairs = real_sets.add_published_pupils(pairs, set_directory)
    if (set_directory / "targets.csv").exists():
        parts = [pack_pairs("dots", "", real_sets.add_screen_targets(pairs, set_directory))]
    else:
        parts = [pack_pairs("photos", subdirectory, pairs)]
    if subdirectory == "eyes/lfw":
        tiles = load_blink_samples(rng, data_directory / "eyes/blink", [eye for pair in pairs for eye in pair])
        tiles = [eye for eye in tiles if not is_held_out(eye.name)][job_index % 4 :: 4]
        parts.append(pack_pairs("blink", "", zip(tiles[::2], tiles[1::2], strict=False), is_binocular=False))
    parts += _derive_pairs(rng, data_directory, pairs, redrawn_ratio, lowered_ratio=0.8)
    return _add_person_column(concatenate_arrays(parts))


def _prepare_simulated(first_seed: int) -> Arrays:
    seeds = range(first_seed, first_seed + _SIMULATED_PEOPLE_PER_JOB)
    parts = [pack_pairs("simulated", str(seed), simulate_series(seed)) for seed in seeds]
    return _add_person_column(concatenate_arrays(parts))


def _list_jobs(data_directory: Path, label_directory: Path) -> list[Job]:
    """Return the jobs. The MPIIGaze samples in their results are in the order of that set's rows."""
    mpii_sheets = dict.fromkeys(row["sheet"] for row in read_label_rows(data_directory / mpii.SUBDIRECTORY))
    columbia_paths = sorted((data_directory / "gaze/columbia").glob("*.webp"))
    simulated_seeds = range(FIRST_TRAINING_SEED, FIRST_TRAINING_SEED + _SIMULATED_PERSON_COUNT)
    return [
        *(
            partial(_prepare_photos, data_directory, label_directory, subdirectory, job_index)
            for subdirectory, (job_count, _) in _PHOTO_SUBDIRECTORIES.items()
            for job_index in range(job_count)
        ),
        *(partial(_prepare_mpii, data_directory, sheet, seed) for seed, sheet in enumerate(mpii_sheets)),
        *(partial(_prepare_simulated, seed) for seed in simulated_seeds[::_SIMULATED_PEOPLE_PER_JOB]),
        *(partial(_prepare_columbia, data_directory, path, seed) for seed, path in enumerate(columbia_paths)),
        *(partial(_prepare_unity, path) for path in sorted((data_directory / "gaze/unityeyes").glob("*.webp"))),
    ]


def load_pairs(data_directory: Path, label_directory: Path, worker_count: int) -> Arrays:
    """Return all pairs as arrays. They are prepared once by `worker_count` processes, and cached."""
    list_jobs = partial(_list_jobs, data_directory, label_directory)
    return load_or_prepare(label_directory / "eye_pairs.npz", list_jobs, worker_count)


def sample_occluder_textures(data_directory: Path, label_directory: Path, count: int) -> np.ndarray:
    """Return `count` eye-sized textures: rooms and hands, and the skin and hair of faces."""
    rng = np.random.default_rng(0)
    hands = [read_gray_image(path) for path in list_files(data_directory / "hands/closeups/images", stride=4)]
    photos = load_teacher_photos(data_directory, label_directory, "eyes/muct/images", slice(0, None, 6))
    portraits = [photo for photo in photos if photo.faces]
    textures = []
    for index in range(count):
        if index % 3:  # a third each of faces, hands and backgrounds
            image = choose_item(rng, hands if index % 3 == 1 else load_backgrounds(data_directory))
            x, y = rng.uniform(0.25, 0.75, 2) * image.shape[::-1]
            crop = Crop(x, y, rng.uniform(0.3, 1.4), 0, EYE_SIZE_WH)
        else:
            photo = choose_item(rng, portraits)
            image = photo.gray
            pose = photo.faces[0].pose
            offset_y = choose_item(rng, (rng.uniform(-1.3, -0.65), rng.uniform(0.55, 0.75)))  # hair, or cheeks
            x = pose.x + pose.interocular_px * rng.uniform(-0.6, 0.6)
            y = pose.y + pose.interocular_px * offset_y
            crop = Crop(x, y, pose.interocular_px / 100, 0, EYE_SIZE_WH)
        textures.append(dataclasses.replace(crop, roll_rad=rng.uniform(0, 2 * np.pi)).extract_pixels(image))
    return np.array(textures)
