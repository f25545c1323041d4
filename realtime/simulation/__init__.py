"""A rendered participant with known geometry and gaze, which replaces the camera in the demo and in tests."""

from .face_model import FaceModel, ParticipantPose
from .participant import SimulatedParticipant
from .sources import SimulatedCamera, SimulatedRecording

__all__ = ["FaceModel", "ParticipantPose", "SimulatedCamera", "SimulatedParticipant", "SimulatedRecording"]
