"""Video from a URL: the stream of a phone or network camera, or a file on a server."""

from collections.abc import Generator
from typing import override

import av
from av.container import InputContainer
from av.error import ExitError, FFmpegError

from ..errors import SourceError
from ..frames import Frame
from .live import LiveSource
from .url_redaction import redact_url
from .video import convert_live_frame, read_all_frames
from .video_decoding import decode_sequentially

OPEN_AND_READ_TIMEOUTS_S = (10, 3)
_OPEN_OPTIONS = {"analyzeduration": "200000"}  # in microseconds; FFmpeg's default would delay the first frame


class StreamSource(LiveSource):
    """A URL that FFmpeg can open. A remote file is read as a recording, without dropping frames."""

    def __init__(self, url: str) -> None:
        self.name = redact_url(url)
        self._url = url

    @override
    def connect(self) -> Generator[Frame]:
        try:
            with av.open(self._url, timeout=OPEN_AND_READ_TIMEOUTS_S, options=_OPEN_OPTIONS) as container:
                if not container.streams.video:
                    raise SourceError(f"{self.name} contains no video. Check the address.")
                if _is_finite(container):
                    self.is_recording = True
                    yield from self._read_remote_file(container)
                    return
                for video_frame in container.decode(video=0):
                    yield convert_live_frame(video_frame, self.name)
        except FFmpegError as error:
            cause = "it does not answer" if isinstance(error, ExitError) else error.strerror
            # The original error is suppressed because its message contains the URL with its credentials.
            raise SourceError(
                f"The stream {self.name} cannot be read ({cause}). Check the address, and that it is running."
            ) from None

    def _read_remote_file(self, container: InputContainer) -> Generator[Frame]:
        try:
            yield from read_all_frames(container, self.name, decode_sequentially(container))
        except SourceError as error:  # FFmpeg does not distinguish the two causes
            raise SourceError(
                f"The connection to {self.name} broke off, or the video is damaged. Download it, and give the file."
            ) from error


def _is_finite(container: InputContainer) -> bool:
    has_size = (container.size or 0) > 0 and container.format.name != "mpjpeg"
    return bool(container.duration) or has_size
