"""The choice of a source that matches a calibration profile."""

from ...calibration import Profile
from ..defaults import DEFAULT_CAMERA_SIZE_WH
from .base import Source
from .camera import Camera, list_cameras
from .factory import SourceLike, open_source


def open_source_for_profile(
    source: SourceLike, profile: Profile | None, camera_size_wh: tuple[int, int] | None = None
) -> Source:
    """Open `source`. If it or `camera_size_wh` is None, use the camera or the frame size of `profile`."""
    if profile is None:
        return open_source(source, camera_size_wh or DEFAULT_CAMERA_SIZE_WH)
    if source is None:
        source = next((camera.number for camera in list_cameras() if camera.name == profile.setup.camera), None)
    return open_source(source, camera_size_wh or profile.setup.frame_size_wh)


def get_camera_name(source: Source) -> str | None:
    """Return the device name that a profile stores for `source`, or None if it is not a camera."""
    return source.info.name if isinstance(source, Camera) else None
