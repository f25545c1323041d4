"""The objects of a detector from `eyecontact train`."""

from ...engines.model import ModelLike
from ..frames import Result
from ..objects.tracker import ObjectTrackerFactory
from ..processor import ProcessorFactory


def prepare(engine: str, min_score: float, model: ModelLike) -> ProcessorFactory[Result]:
    return ObjectTrackerFactory(model, min_score, engine)
