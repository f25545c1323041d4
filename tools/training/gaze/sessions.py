"""Extract the product's features for people who fixated known targets, so that calibrations can be simulated."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np

from ....calibration import Screen, calibration_targets, read_targets
from ....calibration.features import ESTIMATE_NAMES, FeatureBatch, rotate_directions
from ....calibration.model.geometry import FOCAL_LENGTH_DIAGONALS, INTEROCULAR_DISTANCE_MM
from ....engines import Engine, open_engine
from ....realtime import Frame, Gaze, open_source
from ....realtime.eyes.eye_estimator import EYE_NET_MODEL, measure_face
from ....realtime.eyes.landmarks import FACE_POINTS, compute_face_pose
from ....realtime.eyes.types import FaceTrack
from ....realtime.gaze.features import extract_features
from ....realtime.gaze.tracker import GazeTracker
from ....realtime.processor import FrameProcessor
from ....realtime.simulation.accuracy import move_participant
from ....realtime.simulation.participant import SimulatedParticipant
from ..data_files import CsvRow, read_csv_rows
from .eye_samples import read_tiles
from .label_rows import get_direction, get_point, read_label_rows
from .mpii import STRIP_SIZE_WH

_SIMULATED_SCREEN = Screen((1920, 1080), (344, 194))
_SIMULATED_FRAME_SIZE_WH = (800, 600)
_SIMULATED_FRAME_COUNT = 8  # per calibration target
_SIMULATED_TEST_COUNT = 60  # targets in each of the two test sessions
_SETTLING_TIMES_S = (0, 0.5, 1)  # a simulated head moves toward a new target over these times

type _Fixation = tuple[SimulatedParticipant, Sequence[float]]  # with the target in pixels
type _LabeledRow = tuple[np.ndarray, Sequence[float] | np.ndarray]  # a feature row and its target in pixels


class Session(NamedTuple):
    """The valid frames of one person on one day."""

    person: str
    screen: Screen
    rows: np.ndarray  # (n, features)
    targets_px: np.ndarray  # (n, 2)


def _create_session(person: str, screen: Screen, frames: Sequence[_LabeledRow]) -> Session:
    rows, targets_px = zip(*frames, strict=True)
    return Session(person, screen, np.array(rows), np.array(targets_px))


def _measure_strip(eye_net: Engine, labels: CsvRow, strip: np.ndarray) -> np.ndarray | None:
    """Return the feature row of one MPIIGaze frame. A strip has no full face, so the head's position is the label."""
    corners = np.array([get_point(labels, name) for name in FACE_POINTS[:4]])
    facing_x, facing_y = get_direction(labels, "head").tolist()
    track = FaceTrack(0, 1, corners, (facing_x, facing_y), compute_face_pose(corners, (facing_x, facing_y)))
    face = measure_face(eye_net, strip, track)
    if not face.has_valid_gaze:
        return None
    features = FeatureBatch(extract_features(face, STRIP_SIZE_WH))
    x_mm, y_mm, z_mm = (float(labels[f"eyes_{axis}_mm"]) for axis in "xyz")
    features.head_position[:] = np.array([x_mm, y_mm, INTEROCULAR_DISTANCE_MM]) * FOCAL_LENGTH_DIAGONALS / z_mm
    # The labeled direction is far noisier than the face tracker's, so the weight learned from it would be too low.
    features.facing[:] = 0
    features.roll_rad = np.radians(float(labels["roll"]))
    for estimate_index in range(len(ESTIMATE_NAMES)):
        gaze = features.get_gaze(estimate_index)
        gaze[:] = rotate_directions(gaze, features.roll_rad)
    return features.rows


def _read_mpii_screens(directory: Path) -> dict[str, Screen]:
    screens = {}
    for row in read_csv_rows(directory / "screens.csv", ("person",)):
        size_px = (int(row["width_px"]), int(row["height_px"]))
        size_mm = (float(row["width_mm"]), float(row["height_mm"]))
        screens[row["person"]] = Screen(size_px, size_mm)
    return screens


def measure_mpii_sessions(directory: Path, people: Container[str]) -> list[Session]:
    """Return one session per day of each of `people`. Targets that were shown on a second screen are skipped."""
    screens = _read_mpii_screens(directory)
    label_rows = [labels for labels in read_label_rows(directory) if labels["person"] in people]
    frames_by_day: dict[tuple[str, str], list[_LabeledRow]] = defaultdict(list)
    with open_engine(EYE_NET_MODEL, "cpu") as eye_net:
        for sheet, sheet_rows in itertools.groupby(label_rows, lambda labels: labels["sheet"]):
            strips = read_tiles(directory / sheet, STRIP_SIZE_WH)
            for labels in sheet_rows:
                row = _measure_strip(eye_net, labels, strips[int(labels["tile"])])
                target_px = get_point(labels, "target")
                if row is not None and (target_px <= screens[labels["person"]].size_px).all():
                    frames_by_day[labels["person"], labels["day"]].append((row, target_px))
    return [_create_session(person, screens[person], frames) for (person, _), frames in frames_by_day.items()]


def measure_image_session(directory: Path) -> Session:
    """Return the session in `directory`, which holds `frames/`, `targets.csv` and `screen.txt`."""
    width, height = map(int, (directory / "screen.txt").read_text("utf-8").split("x"))
    screen = Screen((width, height))
    targets = read_targets(directory / "targets.csv", screen)
    frames = []
    with GazeTracker().open("cpu") as process_frame:
        for frame in open_source(directory / "frames").frames(Event()):
            row = process_frame(frame).features
            if row is not None and FeatureBatch(row).eye_visibility.all():
                frames.append((row, targets[frame.index].position_px))
    return _create_session(directory.name, screen, frames)


def _simulate_session(process_frame: FrameProcessor[Gaze], fixations: Sequence[_Fixation], frame_count: int) -> Session:
    """Return a session with `frame_count` frames for each of `fixations`, which are of one simulated person."""
    frames = []
    for participant, (x, y) in fixations:
        poses = [participant.compute_pose((x, y), time_s) for time_s in _SETTLING_TIMES_S]
        for _ in range(frame_count):
            image = participant.render_frame(dataclasses.replace(poses[-1], eye_closure=0))
            row = process_frame(Frame.from_bgr("simulated", 0, None, image)).features
            if row is not None:
                frames.append((row, (x, y)))
    first_participant, _ = fixations[0]
    return _create_session(f"simulated{first_participant.face_model.seed}", _SIMULATED_SCREEN, frames)


def measure_simulated_sessions(seed: int) -> Iterator[Session]:
    """Yield a calibration with several frames per target, a test in the same head pose, and one in other poses."""
    rng = np.random.default_rng(seed)
    participant = SimulatedParticipant(_SIMULATED_SCREEN, seed, _SIMULATED_FRAME_SIZE_WH)
    test_targets_px = (rng.uniform(0.03, 0.97, (_SIMULATED_TEST_COUNT, 2)) * _SIMULATED_SCREEN.size_px).tolist()
    calibration_fixations = [(participant, target_px) for target_px in calibration_targets(9, _SIMULATED_SCREEN)]
    test_fixations = [(participant, target_px) for target_px in test_targets_px]
    moved_fixations = [
        (move_participant(participant, rng.normal(0, 35, 3).tolist(), rng.normal(0, 9, 2).tolist()), target_px)
        for target_px in test_targets_px
    ]
    with GazeTracker().open("cpu") as process_frame:
        yield _simulate_session(process_frame, calibration_fixations, _SIMULATED_FRAME_COUNT)
        yield _simulate_session(process_frame, test_fixations, frame_count=1)
        yield _simulate_session(process_frame, moved_fixations, frame_count=1)
