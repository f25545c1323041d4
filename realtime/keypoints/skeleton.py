"""The skeleton of a subject: its keypoint names, the edges between them, and their left-right symmetry."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

MAX_POINT_COUNT = 200
PointPairs = tuple[tuple[str, str], ...]
_SIDE_PATTERN = re.compile(r"(?i:left|right)|(?<![A-Za-z])[LlRr](?![a-z])|(?<=[a-z])[LR]$")
_OPPOSITE_SIDES = {"left": "right", "right": "left", "l": "r", "r": "l"}


def _mirror_name(name: str) -> str:
    return _SIDE_PATTERN.sub(lambda match: _OPPOSITE_SIDES[match[0].lower()], name)


def infer_symmetric_pairs(points: Iterable[str]) -> PointPairs:
    """Return the pairs of `points` whose names differ only in side, such as `left_ear` and `right_ear`, or `earL`."""
    unpaired = {name.casefold(): name for name in points}
    pairs = []
    for key in list(unpaired):
        name = unpaired.pop(key, None)
        if not name:
            continue
        mirrored_name = unpaired.pop(_mirror_name(name).casefold(), None)
        if mirrored_name:
            pairs.append((name, mirrored_name))
    return tuple(pairs)


def _find_duplicates(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


@dataclass(frozen=True)
class Skeleton:
    """A validated set of keypoints.

    Attributes:
        points: The keypoint names, in the order of the network's heatmaps.
        edges: The pairs of names that are connected by a line.
        pairs: The pairs of names that are swapped when an image is mirrored.

    Raises:
        ValueError: The attributes are inconsistent. The message can be shown to the user.
    """

    points: tuple[str, ...]
    edges: PointPairs = ()
    pairs: PointPairs = ()

    def __post_init__(self) -> None:
        if not 0 < len(self.points) <= MAX_POINT_COUNT:
            raise ValueError(f"there must be from 1 to {MAX_POINT_COUNT} points; got {len(self.points)}")
        for name in self.points:
            if not (isinstance(name, str) and name.strip() and name.isprintable()):
                raise ValueError(f"a point's name is empty or is not text: {name!r:.80}")
        for pair in (*self.edges, *self.pairs):
            self._validate_pair(pair)
        duplicates = _find_duplicates(self.points)
        if duplicates:
            raise ValueError(f"{duplicates[0]!r} names two points")
        duplicates = _find_duplicates(chain(*self.pairs))
        if duplicates:
            raise ValueError(f"{duplicates[0]!r} is in two pairs")

    def _validate_pair(self, pair: tuple[str, ...]) -> None:
        for name in pair:
            if name not in self.points:
                raise ValueError(f"{name!r} is not one of the points")
        if len(pair) != 2 or pair[0] == pair[1]:
            raise ValueError(f"{':'.join(pair)!r} is not two different points, such as nose:tail")

    def merge_skeleton(self, other: Skeleton) -> Skeleton:
        """Return the union with `other`. If both pair a point, this skeleton's pair takes precedence."""
        points = tuple(dict.fromkeys(self.points + other.points))
        edges = tuple(dict.fromkeys(self.edges + other.edges))
        paired_names = set(chain(*self.pairs))
        new_pairs = [pair for pair in other.pairs if paired_names.isdisjoint(pair)]
        return Skeleton(points, edges, (*self.pairs, *new_pairs))

    @property
    def mirror_order(self) -> list[int]:
        """For each point, the index of the point that replaces it in a mirrored image."""
        mirrored_names = dict(self.pairs) | {right: left for left, right in self.pairs}
        return [self.points.index(mirrored_names.get(name, name)) for name in self.points]
