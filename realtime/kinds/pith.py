"""The pith in the cross-section of a log."""

from ...engines import Model
from ..frames import Result
from ..objects.tracker import ObjectTrackerFactory
from ..processor import ProcessorFactory


def prepare(engine: str, min_score: float) -> ProcessorFactory[Result]:
    return ObjectTrackerFactory(Model.from_shipped("pith"), min_score, engine)
