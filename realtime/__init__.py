"""Real-time processing: sources, the pipeline, detectors, gaze tracking and the dog camera.

Each export is imported on first use (PEP 562), so importing the package loads no third-party library. No export
loads Qt.
"""

from typing import TYPE_CHECKING

from ..engines.common.lazy_exports import install_lazy_exports

if TYPE_CHECKING:
    from .api import calibrate, correct_drift, detect, photograph_dogs, track, track_frames
    from .dogs.photo_store import Photo
    from .dogs.types import Dog, Dogs
    from .errors import NoCameraError, OutputError, SourceError
    from .experiment import Experiment
    from .eyes.types import Face
    from .frames import Detection, Frame, Result
    from .gaze.recording import Recording
    from .gaze.types import Gaze, GazeSample
    from .keypoints.types import Pose, Poses
    from .objects.types import Object
    from .pipeline import Pipeline
    from .sources import Source, list_cameras, open_source

__all__ = [
    "Detection",
    "Dog",
    "Dogs",
    "Experiment",
    "Face",
    "Frame",
    "Gaze",
    "GazeSample",
    "NoCameraError",
    "Object",
    "OutputError",
    "Photo",
    "Pipeline",
    "Pose",
    "Poses",
    "Recording",
    "Result",
    "Source",
    "SourceError",
    "calibrate",
    "correct_drift",
    "detect",
    "list_cameras",
    "open_source",
    "photograph_dogs",
    "track",
    "track_frames",
]

# The modules that define the exports. They are searched in this order, so the cheapest to import come first.
_EXPORT_MODULES = (
    ".errors",
    ".frames",
    ".objects.types",
    ".keypoints.types",
    ".dogs.types",
    ".sources",
    ".pipeline",
    ".dogs.photo_store",
    ".eyes.types",
    ".gaze.types",
    ".gaze.recording",
    ".api",
    ".experiment",
)
install_lazy_exports(__name__, _EXPORT_MODULES)
