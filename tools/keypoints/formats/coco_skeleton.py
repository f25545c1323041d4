"""Read the skeletons that a COCO document declares."""

from ....engines.common.limits import check_type
from ....realtime.keypoints.skeleton import Skeleton, infer_symmetric_pairs
from ...datasets.formats.coco_parser import CocoCategory, parse_categories
from ...datasets.parsing import parse_coordinates, parse_name


def parse_coco_skeletons(document: object) -> list[Skeleton]:
    """Return the skeleton of each category of `document` that has keypoints, or raise `ValueError`."""
    return [_create_skeleton(category) for category in parse_categories(document) if category.keypoint_names]


def _create_skeleton(category: CocoCategory) -> Skeleton:
    names = tuple(map(parse_name, check_type(category.keypoint_names, list, "keypoints")))
    edge_indices = parse_coordinates(category.skeleton or [], -1, 2).astype(int)
    if not (edge_indices == 0).any():  # COCO's indices start at 1, but those of some tools start at 0.
        edge_indices -= 1
    if ((edge_indices < 0) | (edge_indices >= len(names))).any():
        raise ValueError(f"its skeleton has an index that is not one of the {len(names)} keypoints")
    edges = tuple((names[start], names[end]) for start, end in edge_indices)
    return Skeleton(names, edges, infer_symmetric_pairs(names))
