"""Load color photos with labeled dogs, and photos without dogs."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ....realtime.dogs.landmarks import LANDMARK_COUNT
from ....realtime.geometry.boxes import compute_bounding_box
from ..data_files import is_held_out, list_files, read_bgr_image, read_csv_rows, read_gray_image, read_json_lines

DOG_FREE_LIST_NAME = "dogless.txt"  # written by dog_teachers.py
FACE_LANDMARKS = slice(14, None)  # all but those of the ears
# Both files are model-labelled.
_HEADS_PATH = Path(__file__).with_name("dog_heads.csv")  # head boxes and poses for dogs/scenes
_POSES_PATH = Path(__file__).with_name("dog_poses.csv")  # the poses "asleep" and "down" in dogs/train
_BOX_COLUMNS = ("x0", "y0", "x1", "y1")


@dataclass(frozen=True)
class DogHead:
    """A labeled head.

    Attributes:
        outline: All landmarks (`LANDMARK_COUNT`, 2), or the midpoints (4, 2) of the edges of the head's box.
        pose: "front", "turned", "profile", "away", "down", "asleep" or "unsure". None is an attentive portrait.
    """

    outline: np.ndarray
    pose: str | None = None

    @property
    def has_landmarks(self) -> bool:
        return len(self.outline) == LANDMARK_COUNT

    @property
    def box(self) -> np.ndarray:
        return compute_bounding_box(self.outline)


@dataclass(frozen=True)
class DogPhoto:
    """A photo with any number of labeled dogs. `silhouette` is a mask of its animals, from 0 to 255."""

    name: str
    bgr: np.ndarray
    heads: list[DogHead] = field(default_factory=list)
    body_outlines: list[np.ndarray] = field(default_factory=list)
    silhouette: np.ndarray | None = None


# The keys are "portraits", "inattentive" and "scenes", which show dogs, and "cats", "people" and "backgrounds".
type PhotoGroups = dict[str, list[DogPhoto]]


def _compute_edge_midpoints(box: Sequence[float]) -> np.ndarray:
    """Return the midpoints of the edges of `box`. After a rotation, they bound a round object better than corners."""
    x0, y0, x1, y1 = box
    center_x = (x0 + x1) / 2
    center_y = (y0 + y1) / 2
    return np.array([(x0, center_y), (x1, center_y), (center_x, y0), (center_x, y1)])


def load_portraits(data_directory: Path) -> list[DogPhoto]:
    """Return the photos of DogFLW, each of which is cropped to one dog and has its landmarks."""
    poses = {row["source"]: row["pose"] for row in read_csv_rows(_POSES_PATH, ("source", "pose"))}
    photos = []
    for row in read_json_lines(data_directory / "dogs/train/labels.jsonl"):
        bgr = read_bgr_image(data_directory / "dogs/train/images" / row["source"])
        head = DogHead(np.array(row["objects"][0]["landmarks"]), poses.get(row["source"]))
        body_outline = _compute_edge_midpoints((0, 0, bgr.shape[1], bgr.shape[0]))
        photos.append(DogPhoto(row["source"], bgr, [head], [body_outline]))
    return photos


def load_scenes(data_directory: Path) -> list[DogPhoto]:
    """Return uncropped photos of Stanford Dogs, with boxes of heads and bodies."""
    heads = defaultdict(list)
    for row in read_csv_rows(_HEADS_PATH, ("source", *_BOX_COLUMNS, "pose")):
        outline = _compute_edge_midpoints([float(row[column]) for column in _BOX_COLUMNS])
        heads[row["source"]].append(DogHead(outline, row["pose"]))
    return [
        DogPhoto(
            row["source"],
            read_bgr_image(data_directory / "dogs/scenes/images" / row["source"]),
            heads[row["source"]],
            [_compute_edge_midpoints(dog["body_box"]) for dog in row["objects"]],
        )
        for row in read_json_lines(data_directory / "dogs/scenes/labels.jsonl")
    ]


def load_unlabeled_photos(directory: Path, stride: int = 1) -> list[DogPhoto]:
    """Return every `stride`-th photo of `directory`."""
    return [DogPhoto(path.name, read_bgr_image(path)) for path in list_files(directory, stride)]


def get_silhouette_path(label_directory: Path, photo: DogPhoto) -> Path:
    return label_directory / "silhouettes" / f"{photo.name}.png"


def _add_silhouettes(photos: Sequence[DogPhoto], label_directory: Path) -> list[DogPhoto]:
    updated_photos = []
    for photo in photos:
        path = get_silhouette_path(label_directory, photo)
        updated_photos.append(dataclasses.replace(photo, silhouette=read_gray_image(path)) if path.exists() else photo)
    return updated_photos


def _select_split(groups: PhotoGroups, *, held_out: bool) -> PhotoGroups:
    return {name: [photo for photo in photos if is_held_out(photo.name) == held_out] for name, photos in groups.items()}


def load_photo_groups(data_directory: Path, label_directory: Path) -> tuple[PhotoGroups, PhotoGroups]:
    """Return the training photos and the validation photos. Those that should be sampled more often are repeated."""
    dog_free_names = set((label_directory / DOG_FREE_LIST_NAME).read_text("utf-8").splitlines())
    hand_scenes = load_unlabeled_photos(data_directory / "hands/train/images")
    backgrounds = load_unlabeled_photos(data_directory / "backgrounds")
    faces = load_unlabeled_photos(data_directory / "eyes/lfw", stride=5)
    hands = load_unlabeled_photos(data_directory / "hands/closeups/images", stride=4)
    portraits = _add_silhouettes(load_portraits(data_directory), label_directory)
    scenes = _add_silhouettes(load_scenes(data_directory), label_directory)
    averted_scenes = [photo for photo in scenes if any(head.pose in ("profile", "away") for head in photo.heads)]
    groups = {
        "cats": _add_silhouettes(load_unlabeled_photos(data_directory / "dogs/cats"), label_directory),
        "people": faces + hands,
        "backgrounds": [photo for photo in hand_scenes if photo.name in dog_free_names] + 4 * backgrounds,
        "portraits": portraits,
        "scenes": scenes + 2 * averted_scenes,
        "inattentive": [photo for photo in portraits if photo.heads[0].pose in ("asleep", "down")],
    }
    return _select_split(groups, held_out=False), _select_split(groups, held_out=True)
