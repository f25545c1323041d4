"""Grayscale photos with labeled faces: real ones labeled by the teacher model, and rendered ones with exact labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from ....calibration.features import EYE_NAMES
from ....realtime.eyes.landmarks import FACE_POINTS, FacePose, compute_face_pose
from ....realtime.simulation.face_model import FaceModel, FaceProjection, ParticipantPose
from ....realtime.simulation.renderer import draw_person, render_background
from ..data_files import list_files, read_gray_image, read_json_lines
from ..random_choice import choose_item

FIRST_TRAINING_SEED = 1000  # simulated people with lower seeds are reserved for the demo, tests and benchmarks
CAMERA_DISTANCE_MM = 560
_BACKGROUND_COUNT = 100
_RENDERED_SIZE_WH = (320, 352)
_FRONTAL_PITCH_RAD = 0.037  # by which the line from forehead to mouth leans back in the teacher's frontal faces


@dataclass
class LabeledFace:
    """The labels of one face.

    Attributes:
        points: Positions in image pixels, by name.
        facing: The direction of the head.
        gaze: The direction of each eye by name, or nothing if it is unknown.
        eye_closure: From 0 (open) to 1 (closed), or None if it is unknown.
        landmarks: The `FACE_POINTS` (12, 2).
        pose: The position, size and roll of the face.
    """

    points: dict[str, np.ndarray]
    facing: np.ndarray
    gaze: dict[str, np.ndarray] = field(default_factory=dict)
    eye_closure: float | None = None
    landmarks: np.ndarray = field(init=False)
    pose: FacePose = field(init=False)

    def __post_init__(self) -> None:
        self.landmarks = np.array([self.points[name] for name in FACE_POINTS])
        self.pose = compute_face_pose(self.landmarks, self.facing)


@dataclass
class FacePhoto:
    """A photo with any number of labeled faces. Each of `ignored_boxes` may or may not contain another face."""

    name: str
    gray: np.ndarray
    faces: list[LabeledFace]
    ignored_boxes: list[np.ndarray] = field(default_factory=list)

    @property
    def is_face_free(self) -> bool:
        return not self.faces and not self.ignored_boxes


@cache
def load_backgrounds(data_directory: Path) -> list[np.ndarray]:
    """Return grayscale photos of rooms and objects, for reflections and occluders."""
    return [read_gray_image(path) for path in list_files(data_directory / "backgrounds")[:_BACKGROUND_COUNT]]


def _convert_teacher_face(mesh_points: dict[str, list[float]]) -> LabeledFace:
    """Return the face with the 3D `mesh_points`, whose direction is the normal of the face's plane."""
    points = {name: np.array(xyz) for name, xyz in mesh_points.items()}
    leftward = sum(points[f"left_{name}"] - points[f"right_{name}"] for name in ("outer", "cheek"))
    downward = (points["left_mouth"] + points["right_mouth"]) / 2 - points["forehead"]
    normal = np.cross(downward, leftward)
    facing = normal / np.linalg.norm(normal) - _FRONTAL_PITCH_RAD * downward / np.linalg.norm(downward)
    return LabeledFace({name: xyz[:2] for name, xyz in points.items()}, facing[:2])


def load_teacher_photos(
    data_directory: Path, label_directory: Path, subdirectory: str, selection: slice | None = None
) -> list[FacePhoto]:
    """Return the photos in `subdirectory`, or a `selection` of them, with the labels that `teacher.py` wrote."""
    rows = read_json_lines(label_directory / f"{subdirectory.replace('/', '_')}.jsonl")
    return [
        FacePhoto(
            row["source"],
            read_gray_image(data_directory / subdirectory / row["source"]),
            [_convert_teacher_face(face["points"]) for face in row["objects"] if face["points"]],
            [np.array(face["box"]) for face in row["objects"] if not face["points"]],
        )
        for row in rows[selection or slice(None)]
    ]


def render_photo(
    face_model: FaceModel, pose: ParticipantPose, fov_deg: float, background: np.ndarray | None = None
) -> FacePhoto:
    """Render `face_model` in front of the grayscale `background`, or of a synthetic room if it is None."""
    projection = FaceProjection(face_model, pose, _RENDERED_SIZE_WH, fov_deg)
    if background is None:
        bgr = render_background(_RENDERED_SIZE_WH, face_model.seed)
    else:
        bgr = cv2.cvtColor(cv2.resize(background, _RENDERED_SIZE_WH), cv2.COLOR_GRAY2BGR)
    draw_person(bgr, projection)
    gaze = {
        eye_name: projection.compute_camera_direction(
            projection.compute_gaze_vector(eye_name), face_model.get_eyeball_center(eye_name)
        )
        for eye_name in EYE_NAMES
    }
    facing = projection.compute_camera_direction(np.array([0, 0, -1]), np.zeros(3))
    face = LabeledFace(projection.project_landmarks(), facing, gaze, pose.eye_closure)
    # The name decides whether the photo is held out.
    return FacePhoto(f"drawn{face_model.seed}", cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), [face])


def _sample_pose(rng: np.random.Generator) -> ParticipantPose:
    yaw_deg, pitch_deg = rng.normal(0, (15, 9)).clip(-38, 38).tolist()
    gaze_rad = np.radians((0.6 * yaw_deg + rng.uniform(-22, 22), 0.6 * pitch_deg + rng.uniform(-24, 12)))
    target_mm = (CAMERA_DISTANCE_MM * np.tan(gaze_rad[0]), -CAMERA_DISTANCE_MM * np.tan(gaze_rad[1]), 0)
    eye_closure = choose_item(rng, [0] * 14 + [rng.uniform(0, 0.35)] * 3 + [rng.uniform(0.85, 1), 1, 1])
    return ParticipantPose((0, 0, CAMERA_DISTANCE_MM), target_mm, yaw_deg, pitch_deg, rng.normal(0, 6), eye_closure)


def render_random_photos(
    count: int, backgrounds: Sequence[FacePhoto], first_seed: int = FIRST_TRAINING_SEED
) -> list[FacePhoto]:
    """Render `count` simulated people in random poses. Every second one is in front of one of `backgrounds`."""
    photos = []
    for seed in range(first_seed, first_seed + count):
        rng = np.random.default_rng([seed, 1])
        pose = _sample_pose(rng)
        fov_deg = rng.uniform(29, 42)
        background = choose_item(rng, backgrounds).gray if seed % 2 else None
        photos.append(render_photo(FaceModel.from_seed(seed), pose, fov_deg, background))
    return photos
