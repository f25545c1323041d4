"""The five points from a cascade of regression trees (Kazemi and Sullivan, 2014), as in the dog-face paper."""

import importlib
from typing import Any

import cv2
import numpy as np

from ...engines import EngineError, Model
from ...engines.common.parameters import format_parameter
from .landmarks import CROP_SIZE_PX, create_dog_crop

dlib: Any = importlib.import_module("dlib")  # a compiled module without type stubs

DOG_CASCADE_MODEL = Model.from_shipped("dog_cascade")
CASCADE_FILENAME = "cascade.dat"
CASCADE_UPSAMPLING = 2  # dlib returns integer coordinates, so its crop is larger than the dog net's
_CROP_SIZE_PX = CASCADE_UPSAMPLING * CROP_SIZE_PX
FULL_CROP_RECTANGLE = dlib.rectangle(0, 0, _CROP_SIZE_PX - 1, _CROP_SIZE_PX - 1)


class CascadeLandmarkEstimator:
    """A dlib shape predictor for dog heads. The constructor raises EngineError if `model` cannot be loaded."""

    def __init__(self, model: Model = DOG_CASCADE_MODEL) -> None:
        # dlib rejects some Windows paths, so it receives the bytes. They are in its own format, not a pickle.
        self._predictor = dlib.shape_predictor.__new__(dlib.shape_predictor)
        path = model.directory / CASCADE_FILENAME
        try:
            self._predictor.__setstate__((path.read_bytes(),))
        except (OSError, RuntimeError) as error:
            remedy = f"Use {format_parameter('landmarks', 'network')}."
            raise EngineError(f"The cascade cannot be loaded from {path} ({error}).", remedy) from error

    def __call__(self, image: np.ndarray, box: np.ndarray) -> np.ndarray:
        """Return the points (5, 2) of the head in `box` of the BGR `image`, in the order of `POINT_NAMES`."""
        crop = create_dog_crop(box, size_px=_CROP_SIZE_PX)
        shape = self._predictor(cv2.cvtColor(crop.extract_pixels(image), cv2.COLOR_BGR2GRAY), FULL_CROP_RECTANGLE)
        return crop.to_image(np.array([(point.x, point.y) for point in shape.parts()]))
