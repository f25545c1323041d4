"""Frame sources: cameras, network streams, video files and images."""

from .base import Source
from .camera import Camera, CameraInfo, list_cameras
from .factory import SourceLike, open_source
from .images import ImageSource
from .paced import PacedSource

__all__ = ["Camera", "CameraInfo", "ImageSource", "PacedSource", "Source", "SourceLike", "list_cameras", "open_source"]
