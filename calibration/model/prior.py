"""The calibration network's prior: the distribution of its weights over people, and the noise of a target.

`tools.training.gaze_prior` learns prior.json from simulated calibrations. It is specific to one eye network.
"""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from ...engines.common.json_files import convert_json, read_json
from .inputs import EMBEDDING_INPUT_COUNT, GEOMETRIC_GAZE_DOCUMENT, INPUT_SCALES, NAMED_INPUTS

_EMBEDDING_KEY = "features"


class PriorSchema(msgspec.Struct, frozen=True):
    """A `Prior` in prior.json. The weights' keys are `NAMED_INPUTS`, and "features" for all embedding inputs."""

    weight_mean: dict[str, tuple[float, float]]
    weight_std: dict[str, tuple[float, float]]
    hidden_std: tuple[float, float]
    constant_noise: tuple[float, float]
    target_noise: tuple[float, float]
    frame_noise: tuple[float, float]


class PriorFileSchema(msgspec.Struct, frozen=True):
    """The content of prior.json."""

    binocular: PriorSchema
    monocular: PriorSchema


@dataclass(frozen=True, eq=False)
class Prior:
    """The prior of one gaze estimate. Weights are in radians per scaled input, and the last axis is x and y."""

    weight_mean: np.ndarray  # (inputs, 2), of the linear skip connection
    weight_std: np.ndarray  # (inputs, 2)
    hidden_std: np.ndarray  # (2,), of each hidden unit's output weights
    # The noise of a target is the root sum of squares of these three terms, each of shape (2,).
    constant_noise: np.ndarray  # in radians
    target_noise: np.ndarray  # multiplies the eye network's standard deviation
    frame_noise: np.ndarray  # multiplies that standard deviation over the square root of the frame count

    @classmethod
    def from_schema(cls, schema: PriorSchema) -> Prior:
        """Return the prior that `schema` describes."""
        input_keys = [*NAMED_INPUTS, *[_EMBEDDING_KEY] * EMBEDDING_INPUT_COUNT]
        return cls(
            weight_mean=np.array([schema.weight_mean[key] for key in input_keys]),
            weight_std=np.array([schema.weight_std[key] for key in input_keys]),
            hidden_std=np.array(schema.hidden_std),
            constant_noise=np.array(schema.constant_noise),
            target_noise=np.array(schema.target_noise),
            frame_noise=np.array(schema.frame_noise),
        )

    def predict_gaze(self, inputs: np.ndarray) -> np.ndarray:
        """Return the gaze direction (..., 2) of an average person, up to a constant offset.

        The mean weights shrink a noisy gaze, which would be mistaken for a smaller screen, so its gain is reset to 1.
        """
        weights = self.weight_mean / INPUT_SCALES[:, None]
        return inputs @ weights / weights.diagonal()

    def compute_noise(self, gaze_std: np.ndarray, frame_counts: np.ndarray) -> np.ndarray:
        """Return the standard deviation (targets, 2) of the mean gaze of `frame_counts` (targets, 1) frames."""
        relative_variance = self.target_noise**2 + self.frame_noise**2 / frame_counts
        return np.sqrt(self.constant_noise**2 + relative_variance * gaze_std**2)


_PRIOR_PATH = Path(__file__).parent.with_name("prior.json")
_PRIOR_DOCUMENT = read_json(_PRIOR_PATH)
_PRIOR_FILE = convert_json(_PRIOR_DOCUMENT, PriorFileSchema, _PRIOR_PATH)
_MONOCULAR_PRIOR = Prior.from_schema(_PRIOR_FILE.monocular)

PRIORS = (Prior.from_schema(_PRIOR_FILE.binocular), _MONOCULAR_PRIOR, _MONOCULAR_PRIOR)  # per estimate
# Profiles store this value. It is computed from the parsed files, so it does not depend on the schemas.
PRIOR_FINGERPRINT = f"{zlib.crc32(json.dumps([_PRIOR_DOCUMENT, GEOMETRIC_GAZE_DOCUMENT]).encode()):08x}"
