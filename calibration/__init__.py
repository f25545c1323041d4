"""Gaze calibration: from the features of a face to a point on the screen. It uses no images, threads or windows."""

from .assessment import Assessment, assess_calibration
from .errors import CalibrationError, ProfileError
from .evaluation.cross_validation import Quality
from .evaluation.data_quality import Validation
from .profile import Profile, Setup
from .profile_fitting import fit_profile
from .pursuit.result import Pursuit
from .screen import Screen
from .storage.participants import Participant
from .storage.profile_files import load_profile, save_profile
from .storage.profile_store import ProfileStore
from .storage.target_files import read_targets
from .target_patterns import calibration_targets, validation_targets
from .target_samples import Dot
from .targets import Target

__all__ = [
    "Assessment",
    "CalibrationError",
    "Dot",
    "Participant",
    "Profile",
    "ProfileError",
    "ProfileStore",
    "Pursuit",
    "Quality",
    "Screen",
    "Setup",
    "Target",
    "Validation",
    "assess_calibration",
    "calibration_targets",
    "fit_profile",
    "load_profile",
    "read_targets",
    "save_profile",
    "validation_targets",
]
