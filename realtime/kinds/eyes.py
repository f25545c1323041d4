"""Faces, with their pupils, eye corners and lids."""

from functools import partial

from ..defaults import DEFAULT_METHOD
from ..eyes.methods import open_finder, validate_method
from ..eyes.types import Faces
from ..processor import ProcessorFactory


def prepare(engine: str, min_score: float, method: str = DEFAULT_METHOD) -> ProcessorFactory[Faces]:
    return partial(open_finder, validate_method(method), engine, min_score)
