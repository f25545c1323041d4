"""A model on disk: a directory with `model.onnx` and `card.json`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .base import EngineError
from .common.errors import DataFormatError, NewerVersionError
from .common.hashing import compute_digest
from .common.limits import MB, read_bytes_limited
from .model_card import CARD_FILE_NAME, ModelCard, check_detector_card, check_keypoint_card, load_model_card

ONNX_FILE_NAME = "model.onnx"
MAX_ONNX_BYTES = 2048 * MB
SHIPPED_MODELS_DIRECTORY = Path(__file__).parent / "models"


@dataclass(frozen=True)
class Model:
    """A reference to a model directory. Its files are read on demand.

    Attributes:
        directory: The directory that contains `model.onnx` and, optionally, `card.json`.
    """

    directory: Path

    @classmethod
    def from_path(cls, path: ModelLike) -> Model:
        """Return the model in the directory `path`, or `path` itself if it is already a `Model`."""
        return path if isinstance(path, Model) else cls(Path(path))

    @classmethod
    def from_shipped(cls, name: str) -> Model:
        """Return the model called `name` that is installed with eyecontact, such as "hands"."""
        return cls(SHIPPED_MODELS_DIRECTORY / name)

    @classmethod
    def list_shipped(cls) -> list[Model]:
        """Return the ONNX models that are installed with eyecontact, sorted by name."""
        return [cls(path.parent) for path in sorted(SHIPPED_MODELS_DIRECTORY.glob(f"*/{ONNX_FILE_NAME}"))]

    @property
    def allows_fp16(self) -> bool:
        """Whether the GPU engine may use half precision, which is true unless the card forbids it."""
        return not (self.directory / CARD_FILE_NAME).exists() or self.load_card().fp16

    @cached_property
    def fingerprint(self) -> str:
        """The digest of `model.onnx`, which changes whenever the weights do."""
        return compute_digest(self.read_onnx())

    def read_onnx(self) -> bytes:
        """Return the content of `model.onnx`.

        Raises:
            EngineError: The file is missing, unreadable or larger than 2,048 MB.
        """
        try:
            return read_bytes_limited(self.directory / ONNX_FILE_NAME, MAX_ONNX_BYTES)
        except DataFormatError as error:
            raise EngineError(str(error)) from error
        except OSError as error:
            raise EngineError(f"{self.directory} has no readable {ONNX_FILE_NAME} ({error.strerror}).") from error

    def load_card(self) -> ModelCard:
        """Return the model's card. The file is read once per instance.

        Raises:
            EngineError: `card.json` is missing, malformed, or from a newer release.
        """
        return self._card

    def load_detector_card(self) -> ModelCard:
        """Return the card of an object detector.

        Raises:
            EngineError: The card cannot be read, or does not describe a valid detector.
        """
        if self.load_card().is_keypoint_model:
            raise EngineError(
                f"The model in {self.directory} is one for keypoints.", "See `eyecontact keypoints --help`."
            )
        return self._load_checked_card(check_detector_card, "a detector's", "eyecontact train")

    def load_keypoint_card(self) -> ModelCard:
        """Return the card of a keypoint model.

        Raises:
            EngineError: The card cannot be read, or does not describe a valid keypoint model.
        """
        return self._load_checked_card(check_keypoint_card, "a keypoint model's", "eyecontact keypoints train")

    def _load_checked_card(self, check: Callable[[ModelCard], None], description: str, command: str) -> ModelCard:
        card = self.load_card()
        try:
            check(card)
        except DataFormatError as error:
            raise EngineError(
                f"The card {self.directory / CARD_FILE_NAME} is not {description}: {error.detail}.",
                f"Use a directory that `{command}` wrote.",
            ) from error
        return card

    @cached_property
    def _card(self) -> ModelCard:
        path = self.directory / CARD_FILE_NAME
        try:
            return load_model_card(path)
        except OSError as error:
            raise EngineError(f"{self.directory} has no readable {CARD_FILE_NAME} ({error.strerror}).") from error
        except NewerVersionError as error:
            raise EngineError(str(error)) from error
        except DataFormatError as error:
            raise EngineError(
                str(error), "Use a directory that `eyecontact train` or `eyecontact keypoints train` wrote."
            ) from error


ModelLike = Model | str | os.PathLike[str]
