"""The calibrated gaze of one person, written as a recording."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ...calibration import Profile
from ..gaze.gaze_csv import format_gaze_row
from ..gaze.recording import Recording
from ..gaze.tracker import GazeTracker
from ..gaze.types import Gaze
from ..processor import ProcessorFactory
from . import OutputFormat


@contextmanager
def _open_recording_writer(path: Path, participant: str | None) -> Iterator[Callable[[Gaze], None]]:
    with Recording(path, participant=participant) as recording:
        yield recording.write


OUTPUT_FORMAT = OutputFormat(".csv", format_gaze_row, _open_recording_writer)
USES_MIN_SCORE = False


def prepare(engine: str, min_score: float, profile: Profile, camera_name: str | None = None) -> ProcessorFactory[Gaze]:
    return partial(GazeTracker(profile, camera_name).open, engine)
