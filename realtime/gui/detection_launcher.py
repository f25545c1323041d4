"""The entry point of the detection window."""

from ..frames import Result
from ..processor import ProcessorFactory
from ..sources.base import Source
from . import application


def run_detection_window(source: Source, processor_factory: ProcessorFactory[Result], title: str) -> None:
    """Run the detection window until it is closed, then raise the error that stopped its session, if any."""
    application.start_application()
    from .detection_window import DetectionWindow  # if Qt cannot start, importing pyqtgraph fails less clearly

    window = DetectionWindow(source, processor_factory, title)
    application.run_until_closed(window)
    if window.error:
        raise window.error
