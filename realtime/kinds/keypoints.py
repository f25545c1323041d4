"""The keypoints of a model from `eyecontact keypoints train`."""

from ...engines.model import ModelLike
from ..keypoints.tracker import KeypointTrackerFactory
from ..keypoints.types import Poses
from ..processor import ProcessorFactory


def prepare(engine: str, min_score: float, model: ModelLike) -> ProcessorFactory[Poses]:
    return KeypointTrackerFactory(model, min_score, engine)
