"""The 3D geometry of a simulated face, in millimeters, and its projection into a camera.

In camera coordinates, x points to the image's right, y down and z away from the lens. Head coordinates have the same
axes when the face is frontal, and their origin is midway between the eyeball centers.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

IRIS_DEPTH_MM = 10.6  # from the eyeball center to the iris, as it appears through the cornea
EYE_SIGNS = {"right": -1.0, "left": 1.0}  # the sign of each eye's x coordinate
DEFAULT_FOV_DEG = 68  # diagonal field of view

_EYELID_PARAMETERS = np.linspace(0, 1, 17)  # 0 at the outer eye corner, 1 at the inner corner
_EYELID_CENTER_INDEX = 8
_EYELID_APEX_Z_MM = -11.5
_MIN_EYELID_APERTURE_MM = 3.5  # of an open eye
_UPPER_EYELID_GAIN = 0.8  # eyelid displacement per unit of vertical iris displacement
_LOWER_EYELID_GAIN = 0.3
_GLASSES_PROBABILITY = 0.3

type ColorBgr = tuple[float, float, float]
type Point3d = tuple[float, float, float]


def _interpolate_color(dark_bgr: ColorBgr, light_bgr: ColorBgr, fraction: float) -> ColorBgr:
    blue, green, red = np.add(dark_bgr, np.subtract(light_bgr, dark_bgr) * fraction).tolist()
    return blue, green, red


@dataclass(frozen=True)
class FaceModel:
    """The shape and appearance parameters of one simulated person.

    Seeds of 1000 and above are used for training data, so evaluate on lower seeds.
    """

    seed: int
    skin_bgr: ColorBgr
    hair_bgr: ColorBgr
    iris_bgr: ColorBgr
    shirt_bgr: ColorBgr
    interocular_distance_mm: float
    eye_width_mm: float
    eye_tilt_mm: float  # height of the outer eye corner above the inner corner
    upper_eyelid_mm: float  # distance from the eyeball center
    lower_eyelid_mm: float
    iris_radius_mm: float
    pupil_radius_mm: float
    eyelash_width_mm: float
    crease_height_mm: float
    brow_height_mm: float
    brow_width_mm: float
    face_half_width_mm: float
    chin_y_mm: float
    hairline_height_mm: float
    hair_bottom_y_mm: float
    light_direction: float  # from -1 (lit from the image's left) to 1 (from its right)
    has_glasses: bool

    @classmethod
    def from_seed(cls, seed: int) -> FaceModel:
        """Return a face whose parameters are sampled deterministically from `seed`."""
        rng = np.random.default_rng(seed)
        return cls(
            seed=seed,
            skin_bgr=_interpolate_color((48, 66, 100), (178, 200, 238), rng.uniform() ** 0.7),
            hair_bgr=_interpolate_color((18, 18, 22), (95, 140, 175), rng.uniform() ** 2.5),
            iris_bgr=_interpolate_color((18, 26, 40), (165, 140, 105), rng.uniform() ** 2),
            shirt_bgr=(rng.uniform(40, 190), rng.uniform(40, 170), rng.uniform(30, 150)),
            interocular_distance_mm=rng.uniform(58, 68),
            eye_width_mm=rng.uniform(26, 30),
            eye_tilt_mm=rng.uniform(0.5, 3.4),
            upper_eyelid_mm=rng.uniform(3.0, 5.4),
            lower_eyelid_mm=rng.uniform(4.3, 6.2),
            iris_radius_mm=rng.uniform(5.5, 6.3),
            pupil_radius_mm=rng.uniform(1.4, 3.0),
            eyelash_width_mm=rng.uniform(0.5, 1.5),
            crease_height_mm=rng.uniform(1.5, 5),
            brow_height_mm=rng.uniform(14, 22),
            brow_width_mm=rng.uniform(2.5, 6),
            face_half_width_mm=rng.uniform(66, 76),
            chin_y_mm=rng.uniform(104, 120),
            hairline_height_mm=rng.uniform(42, 68),
            hair_bottom_y_mm=rng.uniform(-10, 150),
            light_direction=rng.uniform(-1, 1),
            has_glasses=bool(rng.uniform() < _GLASSES_PROBABILITY),
        )

    def get_eyeball_center(self, eye_name: str) -> np.ndarray:
        """Return the (3,) center of the "right" or "left" eyeball, in head coordinates."""
        return np.array([EYE_SIGNS[eye_name] * self.interocular_distance_mm / 2, 0, 0])

    def compute_eyelid_curves(
        self, eye_name: str, gaze_vector: np.ndarray, eye_closure: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the upper and the lower eyelid, each as (17, 3) points from the outer corner to the inner corner.

        Both eyelids follow the vertical component of `gaze_vector`. `eye_closure` is from 0 (open) to 1 (closed).
        """
        iris_y = IRIS_DEPTH_MM * gaze_vector[1]
        lower_y = self.lower_eyelid_mm + _LOWER_EYELID_GAIN * iris_y
        upper_y = min(-self.upper_eyelid_mm + _UPPER_EYELID_GAIN * iris_y, lower_y - _MIN_EYELID_APERTURE_MM)
        upper_y += (lower_y - upper_y) * eye_closure
        upper_eyelid = self._compute_eyelid_curve(eye_name, upper_y, skew=1.12 - 0.22 * eye_closure)
        lower_eyelid = self._compute_eyelid_curve(eye_name, lower_y, skew=0.9)
        return upper_eyelid, lower_eyelid

    def _compute_eyelid_curve(self, eye_name: str, apex_y: float, skew: float) -> np.ndarray:
        """Return an arch over the chord between the eye corners. A `skew` above 1 moves its apex toward the nose."""
        arch = np.sin(np.pi * _EYELID_PARAMETERS**skew).clip(0) ** 0.85
        chord_y = 2.6 - self.eye_tilt_mm * (1 - _EYELID_PARAMETERS)
        chord_z = -3.5 - 4.5 * _EYELID_PARAMETERS
        x = EYE_SIGNS[eye_name] * self.eye_width_mm * (0.5 - _EYELID_PARAMETERS)
        y = chord_y + (apex_y - chord_y[_EYELID_CENTER_INDEX]) * arch
        z = chord_z + (_EYELID_APEX_Z_MM - chord_z[_EYELID_CENTER_INDEX]) * arch
        return np.column_stack([x, y, z]) + self.get_eyeball_center(eye_name)

    def get_landmarks(self) -> dict[str, Point3d]:
        """Return the facial landmarks other than those of the eyes, in head coordinates."""
        mouth_y = 0.62 * self.chin_y_mm
        return {
            "bridge": (0, -5, -22),
            "nose": (0, 0.36 * self.chin_y_mm, -42),
            "forehead": (0, -52, -16),
            "chin": (0, self.chin_y_mm, -10),
            "right_mouth": (-25, mouth_y, -13),
            "left_mouth": (25, mouth_y, -13),
            "right_cheek": (-self.face_half_width_mm, 18, 45),
            "left_cheek": (self.face_half_width_mm, 18, 45),
        }


@dataclass(frozen=True)
class ParticipantPose:
    """The head pose, gaze target and eye closure at one instant, in camera coordinates."""

    head_mm: Point3d = (0, 20, 560)
    target_mm: Point3d = (0, 100, 0)  # the fixation point of both eyes
    yaw_deg: float = 0  # positive toward the image's right
    pitch_deg: float = 0  # positive upward
    roll_deg: float = 0  # positive clockwise in the image
    eye_closure: float = 0  # from 0 (open) to 1 (closed)

    @property
    def rotation(self) -> np.ndarray:
        """The (3, 3) rotation matrix from head coordinates to camera coordinates."""
        roll = cv2.Rodrigues(np.radians((0, 0, self.roll_deg)))[0]
        yaw = cv2.Rodrigues(np.radians((0, -self.yaw_deg, 0)))[0]
        pitch = cv2.Rodrigues(np.radians((-self.pitch_deg, 0, 0)))[0]
        return roll @ yaw @ pitch


class FaceProjection:
    """A posed face in front of a pinhole camera."""

    def __init__(
        self, face_model: FaceModel, pose: ParticipantPose, size_wh: tuple[int, int], fov_deg: float = DEFAULT_FOV_DEG
    ) -> None:
        self.face_model = face_model
        self.pose = pose
        self.size_wh = size_wh
        self.rotation = pose.rotation
        self.focal_px = math.hypot(*size_wh) / 2 / math.tan(math.radians(fov_deg / 2))
        self.px_per_mm = self.focal_px / pose.head_mm[2]

    def project_points(self, points_mm: ArrayLike) -> np.ndarray:
        """Return the (..., 2) pixel positions of `points_mm`, which are (..., 3) in head coordinates."""
        camera_mm = np.asarray(points_mm, float) @ self.rotation.T + self.pose.head_mm
        return camera_mm[..., :2] / camera_mm[..., 2:] * self.focal_px + (np.array(self.size_wh) - 1) / 2

    def compute_gaze_vector(self, eye_name: str) -> np.ndarray:
        """Return the unit gaze vector of the "right" or "left" eye, in head coordinates."""
        target_mm = np.subtract(self.pose.target_mm, self.pose.head_mm) @ self.rotation
        ray = target_mm - self.face_model.get_eyeball_center(eye_name)
        return ray / np.linalg.norm(ray)

    def compute_camera_direction(self, vector: np.ndarray, origin_mm: np.ndarray) -> np.ndarray:
        """Return the (2,) components of a unit `vector` that are perpendicular to the camera ray through `origin_mm`.

        Both arguments are in head coordinates. The result is a direction as `eyes.landmarks` defines it.
        """
        ray_axis = self.rotation @ origin_mm + self.pose.head_mm
        ray_axis /= np.linalg.norm(ray_axis)
        right_axis = np.cross((0, 1, 0), ray_axis)
        right_axis /= np.linalg.norm(right_axis)
        return np.array([right_axis, np.cross(ray_axis, right_axis)]) @ self.rotation @ vector

    def project_landmarks(self) -> dict[str, np.ndarray]:
        """Return the ground-truth pixel position of every landmark that the networks predict."""
        landmarks_mm: dict[str, ArrayLike] = dict(self.face_model.get_landmarks())
        for eye_name in EYE_SIGNS:
            gaze_vector = self.compute_gaze_vector(eye_name)
            upper, lower = self.face_model.compute_eyelid_curves(eye_name, gaze_vector, self.pose.eye_closure)
            eyeball_center = self.face_model.get_eyeball_center(eye_name)
            landmarks_mm[f"{eye_name}_pupil"] = eyeball_center + IRIS_DEPTH_MM * gaze_vector
            landmarks_mm[f"{eye_name}_outer"] = upper[0]
            landmarks_mm[f"{eye_name}_inner"] = upper[-1]
            landmarks_mm[f"{eye_name}_upper"] = upper[_EYELID_CENTER_INDEX]
            landmarks_mm[f"{eye_name}_lower"] = lower[_EYELID_CENTER_INDEX]
        landmarks_px = self.project_points(np.array(list(landmarks_mm.values())))
        return dict(zip(landmarks_mm, landmarks_px, strict=True))
