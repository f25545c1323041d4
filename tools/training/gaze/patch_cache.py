"""Extract training patches once, in several processes, and cache them as arrays."""

import io
import logging
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from ....engines.common.atomic_files import write_atomically
from ....realtime.geometry.crop import Crop

log = logging.getLogger(__name__)

_MAX_CUBIC_SCALE = 1.5  # above it, `Crop` low-pass filters the image anyway

type Arrays = dict[str, np.ndarray]  # columns of equal length
type Job = Callable[[], Arrays]


def extract_patch(crop: Crop, image: np.ndarray) -> np.ndarray:
    """Return `crop` of `image`. Augmentation resamples a patch again, so cubic interpolation limits the blur."""
    is_downsampled = crop.scale > _MAX_CUBIC_SCALE
    return crop.extract_pixels(image, cv2.INTER_LINEAR if is_downsampled else cv2.INTER_CUBIC)


def stack_rows(rows: Sequence[Mapping[str, object]]) -> Arrays:
    """Return the columns of `rows`, with floats in single precision."""
    columns = {name: np.array([row[name] for row in rows]) for name in (rows[0] if rows else ())}
    return {name: column.astype(np.float32) if column.dtype == float else column for name, column in columns.items()}


def concatenate_arrays(parts: Sequence[Arrays]) -> Arrays:
    """Return the rows of all `parts` as one set of columns. A part may be empty."""
    parts = [part for part in parts if part]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _run_job(job: Job) -> Arrays:
    cv2.setNumThreads(1)
    return job()


def load_or_prepare(cache_path: Path, list_jobs: Callable[[], Sequence[Job]], worker_count: int) -> Arrays:
    """Return the arrays in `cache_path`. If it does not exist, write it from the concatenated results of the jobs."""
    if cache_path.exists():
        with np.load(cache_path) as cached:
            return dict(cached)
    log.info("Preparing %s. Delete it when the data, the labels or the preparation change.", cache_path)
    with ProcessPoolExecutor(worker_count) as executor:
        arrays = concatenate_arrays(list(executor.map(_run_job, list_jobs())))
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    write_atomically(cache_path, content.getvalue())
    return arrays
