"""Saving of a live calibration's frames and targets, from which an offline calibration gives the same profile."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from av.error import FFmpegError

from ....calibration import Screen, Target
from ....calibration.storage.target_files import write_targets
from ....engines.common.atomic_files import generate_numbered_paths, write_atomically
from ...defaults import DEFAULT_METHOD, DEFAULT_TRAINER
from ...errors import OutputError
from ...frames import Frame
from ...sinks.output_lock import get_lock_path, lock_output
from ...sinks.video_writer import LOSSLESS_GRAY, VideoWriter

VIDEO_FILE_NAME = "video.mkv"
TARGETS_FILE_NAME = "targets.csv"
COMMAND_FILE_NAME = "replay.txt"


def format_replay_command(screen: Screen, method: str, trainer: str) -> str:
    """Return the command that repeats a saved calibration, when it is run in the video's directory."""
    size_px = "{}x{}".format(*screen.size_px)
    size_mm_option = " --screen-mm {!r}x{!r}".format(*screen.size_mm) if screen.size_mm else ""
    return (
        f"eyecontact calibrate {VIDEO_FILE_NAME} --targets {TARGETS_FILE_NAME} --screen {size_px}{size_mm_option} "
        f"--method {method} --trainer {trainer} --profile replayed.json"
    )


class CalibrationVideoRecorder:
    """A writer of a lossless grayscale video, which holds exactly the pixels that the networks processed."""

    def __init__(self, directory: Path, method: str = DEFAULT_METHOD, trainer: str = DEFAULT_TRAINER) -> None:
        """Create `directory`. Raise OutputError if that fails, or if it is not empty.

        If it has the video of a run that was killed or is still running, a numbered directory beside it is used.
        """
        if get_lock_path(directory / VIDEO_FILE_NAME).exists():
            candidates = generate_numbered_paths(directory.resolve())
            directory = next(path for path in candidates if not path.exists())
        try:
            directory.mkdir(parents=True, exist_ok=True)
            is_empty = not any(directory.iterdir())
        except OSError as error:
            raise OutputError(
                f"The directory {directory} cannot be used ({error.strerror}). Choose another path."
            ) from error
        if not is_empty:
            raise OutputError(f"The directory {directory} is not empty. Give a new one for the video.")
        self.directory = directory
        self.frame_count = 0
        self._method = method
        self._trainer = trainer
        self._writer: VideoWriter | None = None
        self._start_time_s = 0.0
        self._lock = ExitStack()
        self._saved_targets: dict[int, Target] | None = None

    def write(self, frame: Frame) -> None:
        """Append `frame` to the video, whose clock starts at the first frame."""
        if self._writer is None:
            self._writer = self._open_writer()
            self._start_time_s = frame.timestamp_s
        with self._translate_errors():
            self._writer.write(frame.grey, frame.timestamp_s - self._start_time_s)
        self.frame_count += 1

    def save_targets(self, targets: Mapping[int, Target], screen: Screen) -> None:
        """Write `targets` and the replay command, so that the video can be replayed even if the process is killed.

        The latest frame is still buffered, so it must have no target. Nothing is written if `targets` is unchanged.
        """
        if targets == self._saved_targets:
            return
        with self._translate_errors():
            write_targets(targets, self.directory / TARGETS_FILE_NAME)
            if self._saved_targets is None:
                command = format_replay_command(screen, self._method, self._trainer)
                write_atomically(self.directory / COMMAND_FILE_NAME, f"{command}\n".encode())
        self._saved_targets = dict(targets)

    def close(self, targets: Mapping[int, Target], screen: Screen) -> None:
        """Complete the video, and write `targets` and the replay command. Do nothing if there were no frames."""
        writer = self._writer
        self._writer = None
        if writer is None:
            return
        with self._lock, self._translate_errors():
            writer.close()
            self.save_targets(targets, screen)

    def _open_writer(self) -> VideoWriter:
        video_path = self.directory / VIDEO_FILE_NAME
        self._lock.enter_context(lock_output(video_path))
        if video_path.exists():
            self._lock.close()
            raise OutputError(f"{video_path} was created by another run. Give a new directory for the video.")
        return VideoWriter(video_path, LOSSLESS_GRAY)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (FFmpegError, OSError) as error:
            raise OutputError(
                f"The video cannot be saved in {self.directory} ({error.strerror}). Choose another path."
            ) from error
