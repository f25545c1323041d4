"""Dogs, and whether each faces the lens."""

from ..defaults import DEFAULT_LANDMARK_METHOD, DEFAULT_TOLERANCE
from ..dogs.tracker import DogTrackerFactory
from ..dogs.types import Dogs
from ..processor import ProcessorFactory


def prepare(
    engine: str, min_score: float, tolerance: float = DEFAULT_TOLERANCE, landmarks: str = DEFAULT_LANDMARK_METHOD
) -> ProcessorFactory[Dogs]:
    return DogTrackerFactory(min_score, tolerance, landmarks, engine=engine)
