"""Fakes of the two dog networks, which detect colored squares as dogs. The rest of the dog camera runs unchanged.

The red channel marks a dog, the green channel encodes its pose, and the blue channel marks a body without a head.
"""

from typing import override

import cv2
import numpy as np
from eyecontact.engines import Engine
from eyecontact.realtime.detection.detector import STRIDE
from eyecontact.realtime.dogs.landmarks import ATTRIBUTE_NAMES, LANDMARK_COUNT, LANDMARKS_TO_POINTS

GREEN_BY_POSE = {"facing": 0, "askew": 30, "turned": 60, "eyes_shut": 90, "head_down": 120, "away": 0}
DEFAULT_SIZE_WH = (640, 480)
DEFAULT_POSITIONS = [(100, 140), (380, 200), (250, 330)]
MIN_DETECTABLE_SIZE_PX = 11  # the same as for the real detector
POINT_FRACTIONS = [(0.7, 0.4), (0.3, 0.4), (0.5, 0.7), (0.85, 0.15), (0.15, 0.15)]  # of the square's size


def render_dogs(*poses, size=DEFAULT_SIZE_WH, positions=DEFAULT_POSITIONS, head_size_px=110, blur=0.0):
    """Return a BGR frame with one dog per element of `poses`. None skips a position."""
    rng = np.random.default_rng(0)
    image = np.full((size[1], size[0], 3), 70, np.uint8)
    for pose, (x, y) in zip(poses, positions, strict=False):
        if not pose:
            continue
        texture = rng.integers(170, 256, (head_size_px // 2, head_size_px // 2), np.uint8)
        texture = cv2.resize(texture, (head_size_px, head_size_px))
        if blur:
            texture = cv2.GaussianBlur(texture, (0, 0), blur)
        head = image[y : y + head_size_px, x : x + head_size_px]
        head[..., 0] = 120 if pose == "away" else 0
        head[..., 1] = GREEN_BY_POSE[pose]
        head[..., 2] = texture[: head.shape[0], : head.shape[1]]
    return image


def _find_squares(pixels):
    """Yield the pose, the top-left corner and the size of each square in a network input."""
    blue, green, red = pixels[0]
    _, _, components, _ = cv2.connectedComponentsWithStats((red > 140).astype(np.uint8))
    for x, y, width, height, _ in components[1:]:
        center = y + height // 2, x + width // 2
        if blue[center] > 90:
            pose = "away"
        else:
            pose = min(GREEN_BY_POSE, key=lambda name: abs(GREEN_BY_POSE[name] - green[center]))
        yield pose, np.array([x - 0.5, y - 0.5]), np.array([width, height])


class FakeDogDetectorEngine(Engine):
    input_shape = (1, 3, 256, 256)
    run_count = 0  # over all instances

    @override
    def run(self, pixels):
        FakeDogDetectorEngine.run_count += 1
        logits = np.full((1, 2, 32, 32), -9, np.float32)
        geometry = np.zeros((1, 4, 32, 32), np.float32)
        for pose, corner, size in _find_squares(pixels):
            if size.min() >= MIN_DETECTABLE_SIZE_PX:
                center = corner + size / 2
                cell = (center // STRIDE).astype(int)
                column, row = cell
                offset = (center - STRIDE * cell) / np.sqrt(size.prod())
                logits[0, int(pose == "away"), row, column] = 4
                geometry[0, :, row, column] = *np.log(size / (4 * STRIDE)), *offset
        return [logits, geometry]

    @override
    def close(self):
        pass


class FakeDogNetEngine(Engine):
    input_shape = (1, 3, 96, 96)

    @override
    def run(self, pixels):
        def compute_center_offset(square):
            _, corner, size = square
            return abs(corner + size / 2 - 48).sum()

        no_square = (None, np.zeros(2), np.full(2, 96))
        pose, corner, size = min(_find_squares(pixels), key=compute_center_offset, default=no_square)
        landmarks = np.resize([(0.0, 0.0), (1.0, 1.0)], (LANDMARK_COUNT, 2))
        for is_member, point in zip(LANDMARKS_TO_POINTS > 0, POINT_FRACTIONS, strict=True):
            landmarks[is_member] = point
        attributes = {
            "head": pose not in (None, "away"),
            "body": pose == "away",
            "eyes_open": pose != "eyes_shut",
            "head_up": pose != "head_down",
            "ahead": pose != "turned",
        }
        logits = [8.0 if attributes[name] else -8.0 for name in ATTRIBUTE_NAMES]
        if pose == "askew":
            logits[ATTRIBUTE_NAMES.index("ahead")] = 0.25  # a `turn` of about 0.12
        return [(corner + size * landmarks)[None].astype(np.float32), np.array([logits], np.float32)]

    @override
    def close(self):
        pass


def open_fake_dog_engine(model, _engine_name):
    return FakeDogDetectorEngine() if model.directory.name == "dog_detector" else FakeDogNetEngine()
