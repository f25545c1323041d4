"""A pipeline that runs in the background of a window."""

from collections.abc import Callable

from .frame_rate import FrameRateMeter
from .frames import Result
from .pipeline import Pipeline
from .processor import ProcessorFactory
from .sources import PacedSource, Source


class LiveSession[R: Result]:
    """A restartable pipeline that plays `source` at its own frame rate. Start and stop it from one thread.

    The three callbacks run on the pipeline's output thread.

    Args:
        source: The source of the frames.
        processor_factory: Opens the processor of each run.
        on_result: Called after `latest_result` has changed.
        on_end: Called with the error that ended a run, or None.
        result_handler: Called with every result, before it becomes `latest_result`.

    Attributes:
        latest_result: The newest result, or None while the session is stopped.
    """

    def __init__(
        self,
        source: Source,
        processor_factory: ProcessorFactory[R],
        on_result: Callable[[], None],
        on_end: Callable[[BaseException | None], None],
        *,
        result_handler: Callable[[R], None] = lambda _: None,
    ) -> None:
        self.source = source
        self.frame_rate_meter = FrameRateMeter()
        self.latest_result: R | None = None
        self._processor_factory = processor_factory
        self._result_handler = result_handler
        self._on_result = on_result
        self._on_end = on_end
        self._pipeline: Pipeline[R] | None = None

    @property
    def dropped_count(self) -> int:
        """The number of frames dropped in the current run."""
        return self._pipeline.dropped_count if self._pipeline else 0

    @property
    def frame_rate_text(self) -> str:
        """The status line with the frame rate, or "" until it is known."""
        statistics = self.frame_rate_meter.compute_statistics()
        if statistics is None:
            return ""
        return f"{statistics.frame_rate_hz:.0f} frames per second, {self.dropped_count} dropped"

    @property
    def startup_text(self) -> str:
        """The status line to display until the first result."""
        build_message = self._pipeline.build_monitor.message if self._pipeline else None
        return build_message or f"Opening {self.source.name}"

    def start(self) -> None:
        """Start the pipeline, unless it is running."""
        if self._pipeline is None:
            self._pipeline = Pipeline(PacedSource(self.source), self._processor_factory, keep_all=True)
            self._pipeline.start()
            self._pipeline.start_output_thread(self._publish_result, self._on_end)

    def stop(self) -> None:
        """Stop the pipeline, and release the source."""
        pipeline = self._pipeline
        self._pipeline = None
        if pipeline is not None:
            pipeline.close()
        self.latest_result = None

    def _publish_result(self, result: R) -> None:
        self.frame_rate_meter.add_frame(result.frame)
        self._result_handler(result)
        self.latest_result = result
        self._on_result()
