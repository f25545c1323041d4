# /// script
# requires-python = "==3.11.*"
# dependencies = ["mediapipe==0.10.21", "numpy<2"]
# ///
"""Label the faces in directories of photos with MediaPipe, the teacher model of the face and eye networks.

    uv run tools/training/teacher.py DATA LABELS eyes/lfw eyes/muct/images ...

MediaPipe installs a second OpenCV, so this script runs in its own environment and imports nothing
from eyecontact. It writes one JSON Lines file per directory. A face that is detected but whose mesh
cannot be fitted has a box and no points, so that training counts it as neither face nor background.
"""

import argparse
import importlib
import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np

MESH_INDICES = {
    "right_outer": 33,
    "right_inner": 133,
    "right_upper": 159,
    "right_lower": 145,
    "left_outer": 263,
    "left_inner": 362,
    "left_upper": 386,
    "left_lower": 374,
    "right_pupil": 468,
    "left_pupil": 473,
    "bridge": 168,
    "nose": 1,
    "forehead": 10,
    "chin": 152,
    "right_mouth": 61,
    "left_mouth": 291,
    "right_cheek": 234,
    "left_cheek": 454,
}
CROP_SIZE_PX = 256
MAX_MESH_OFFSET = 0.3  # from the center of the box, in box sizes
MIN_MESH_SCORE = 0.55
MIN_MESH_WIDTH_PX = 24


def fit_mesh(mesh: Any, rgb: np.ndarray, box: np.ndarray) -> dict[str, list[float]]:
    """Return the named 3D points of the face in `box`, or an empty dict if the mesh fits another face or none."""
    center = (box[:2] + box[2:]) / 2
    box_size = (box[2:] - box[:2]).max()
    scale = 2 * box_size / CROP_SIZE_PX
    origin = center - scale * (CROP_SIZE_PX - 1) / 2
    matrix = np.array([[scale, 0, origin[0]], [0, scale, origin[1]]])
    antialiased = cv2.GaussianBlur(rgb, (0, 0), 0.4 * scale) if scale > 1.5 else rgb
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(antialiased, matrix, (CROP_SIZE_PX, CROP_SIZE_PX), flags=flags)
    for face in mesh.process(crop).multi_face_landmarks or []:
        landmarks = [face.landmark[index] for index in MESH_INDICES.values()]
        points = np.array([(landmark.x, landmark.y, landmark.z) for landmark in landmarks])
        points = (points * CROP_SIZE_PX - (0.5, 0.5, 0)) * scale + (*origin, 0)
        if np.linalg.norm(points[:, :2].mean(axis=0) - center) < MAX_MESH_OFFSET * box_size:
            return dict(zip(MESH_INDICES, points.round(2).tolist(), strict=True))
    return {}


def detect_faces(detectors: list[Any], rgb: np.ndarray) -> list[Any]:
    """Return the detections of the first of `detectors` that finds a face."""
    for detector in detectors:
        detections = detector.process(rgb).detections
        if detections:
            return detections
    return []


def label_photo(detectors: list[Any], mesh: Any, path: Path) -> list[dict[str, Any]]:
    """Return the score, box and points of each face in the photo at `path`."""
    rgb = cv2.cvtColor(np.asarray(cv2.imread(str(path))), cv2.COLOR_BGR2RGB)
    height, width = rgb.shape[:2]
    faces = []
    for detection in detect_faces(detectors, rgb):
        bounds = detection.location_data.relative_bounding_box
        relative_box = np.array([bounds.xmin, bounds.ymin, bounds.xmin + bounds.width, bounds.ymin + bounds.height])
        box = relative_box * (width, height, width, height)
        score = detection.score[0]
        can_fit = score > MIN_MESH_SCORE and box[2] - box[0] > MIN_MESH_WIDTH_PX
        points = fit_mesh(mesh, rgb, box) if can_fit else {}
        faces.append({"score": round(score, 3), "box": box.round(1).tolist(), "points": points})
    return faces


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("directories", nargs="+")
    args = parser.parse_args()
    solutions = importlib.import_module("mediapipe").solutions
    detectors = [
        solutions.face_detection.FaceDetection(0.25, 1),  # the minimum score, and the full-range model
        solutions.face_detection.FaceDetection(0.5, 0),  # the short-range model
    ]
    mesh = solutions.face_mesh.FaceMesh(static_image_mode=True, refine_landmarks=True)
    args.labels.mkdir(parents=True, exist_ok=True)
    for directory in args.directories:
        with (args.labels / f"{directory.replace('/', '_')}.jsonl").open("w") as file:
            for path in sorted((args.data / directory).glob("*.webp")):
                print(json.dumps({"source": path.name, "objects": label_photo(detectors, mesh, path)}), file=file)


if __name__ == "__main__":
    main()
