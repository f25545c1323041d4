"""Hands, each with a track ID."""

from ...engines import Model
from ..frames import Result
from ..objects.tracker import ObjectTrackerFactory
from ..processor import ProcessorFactory


def prepare(engine: str, min_score: float) -> ProcessorFactory[Result]:
    return ObjectTrackerFactory(Model.from_shipped("hands"), min_score, engine)
