"""The on-disk cache of TensorRT plans.

TensorRT does not verify that a plan is complete or was built for this machine. Each file name therefore contains a key
of the build environment and a checksum of the content.
"""

import os
import platform
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ..common.atomic_files import write_atomically
from ..common.hashing import compute_digest
from ..model import Model
from .bindings import Gpu, TensorRT

BUILDER_VERSION = 1  # increment it whenever a change to `builder` would produce a different plan


def get_cache_directory() -> Path:
    """Return the directory that `EYECONTACT_ENGINES` names, or else `engines` in the user's cache directory."""
    return Path(os.environ.get("EYECONTACT_ENGINES") or platformdirs.user_cache_path("eyecontact", False) / "engines")


class CachedPlan(NamedTuple):
    """A plan and the file that it was read from."""

    path: Path
    plan: bytes


class CacheEntry:
    """The location of one plan, MODEL-PRECISION-KEY-CHECKSUM.engine. A `gpu` of None is any RTX GPU from Ampere on."""

    def __init__(self, directory: Path, model: Model, trt: TensorRT, gpu: Gpu | None, *, use_fp16: bool) -> None:
        environment = f"{BUILDER_VERSION} {trt} {gpu} {platform.system()} {platform.machine()}"
        precision = "fp16" if use_fp16 else "fp32"
        self._directory = directory
        self._model_name = model.directory.name
        self._key = f"{precision}-{compute_digest(environment.encode(), model.read_onnx())}"

    def read_plan(self) -> CachedPlan | None:
        """Return the cached plan, or None if no file has this key and a correct checksum."""
        for path in self._list_paths():
            with suppress(OSError):
                plan = path.read_bytes()
                if path.stem.endswith(compute_digest(plan)):
                    return CachedPlan(path, plan)
        return None

    def write_plan(self, plan: bytes) -> Path:
        """Save `plan` in place of any other with this key, and return its path.

        Concurrent builds need no lock, because each writes a complete plan atomically.
        """
        outdated_paths = self._list_paths()
        path = self._directory / f"{self._model_name}-{self._key}-{compute_digest(plan)}.engine"
        write_atomically(path, plan)
        for outdated_path in outdated_paths:
            if outdated_path != path:
                outdated_path.unlink(missing_ok=True)
        return path

    def _list_paths(self) -> list[Path]:
        return sorted(self._directory.glob(f"*-{self._key}-*.engine"))
