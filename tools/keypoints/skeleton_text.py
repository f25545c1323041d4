"""A skeleton as the user types it: lists such as `nose, tail` and `nose:tail`."""

import re
from typing import cast

from ...realtime.keypoints.skeleton import PointPairs, Skeleton, infer_symmetric_pairs
from ..datasets import LabelError
from ..datasets.parsing import parse_name


def _split_list(text: str) -> list[str]:
    return [item for item in re.split("[,;\n]", text) if item.strip()]


def _parse_pairs(text: str | None, default_pairs: PointPairs, names: tuple[str, ...]) -> PointPairs:
    """Match typed names to `names` exactly, or else ignoring case."""
    if text is None:
        return tuple(pair for pair in default_pairs if set(pair) <= set(names))
    spellings = {name.casefold(): name for name in names} | {name: name for name in names}
    pairs = []
    for item in _split_list(text):
        typed_names = map(parse_name, item.split(":"))
        pairs.append(tuple(spellings.get(name) or spellings.get(name.casefold(), name) for name in typed_names))
    return cast(PointPairs, tuple(pairs))  # Skeleton checks that each has two names.


def parse_skeleton(
    points: str | None, edges: str | None, pairs: str | None, previous: Skeleton | None = None
) -> Skeleton:
    """Return the skeleton that the lists describe. A list that is None keeps its value from `previous`.

    Without `pairs`, new keypoints are paired by their names.
    """
    try:
        typed_names = tuple(map(parse_name, _split_list(points or "")))
        names = previous.points if previous and points is None else typed_names
        previous_names = set(previous.points if previous else ())
        new_pairs = tuple(pair for pair in infer_symmetric_pairs(names) if not set(pair) <= previous_names)
        default = Skeleton(names, (), new_pairs)
        if previous:
            default = previous.merge_skeleton(default)
        return Skeleton(names, _parse_pairs(edges, default.edges, names), _parse_pairs(pairs, default.pairs, names))
    except ValueError as error:
        raise LabelError(f"These points cannot be used: {error}.") from error


def format_pairs(pairs: PointPairs) -> str:
    """Return `pairs` in the form that `parse_skeleton` reads."""
    return ", ".join(map(":".join, pairs))
