"""The root command group, and the process-wide setup that every command shares."""

import io
import logging
import os
import signal
import sys
from functools import partial
from typing import Any

import click

from .batch import batch
from .bench import bench
from .calibrate import calibrate
from .cameras import cameras
from .demo import demo
from .detect import detect
from .doctor import doctor
from .dogs import dogs
from .drift import drift
from .engines import engines
from .error_handling import ErrorReportingGroup, FlagFormatter
from .evaluate import evaluate
from .keypoints import keypoints
from .pointer import pointer
from .profiles import profiles
from .study import export, report
from .track import track
from .train import train
from .trainers import trainers
from .watch import watch

_ENVIRONMENT_DEFAULTS = {
    "OPENCV_LOG_LEVEL": "OFF",  # every failure that OpenCV would log is also reported as an error
    # The arrays are too small to gain from a thread pool, and its idle threads busy-wait.
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
}


@click.group(
    cls=ErrorReportingGroup,
    commands=[
        batch,
        bench,
        calibrate,
        cameras,
        demo,
        detect,
        doctor,
        dogs,
        drift,
        engines,
        evaluate,
        export,
        keypoints,
        pointer,
        profiles,
        report,
        track,
        train,
        trainers,
        watch,
    ],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="eyecontact")
@click.pass_context
def main(ctx: click.Context) -> None:
    """See where you are looking, photograph your dogs, or find hands, your own objects and keypoints, with a webcam.

    With no command, opens the tracker: it calibrates the first time, and remembers you after that.

    \b
    A SOURCE is a camera's number or name, a stream's URL,
    a video, an image, or a directory of images.
    """
    for name, value in _ENVIRONMENT_DEFAULTS.items():
        os.environ.setdefault(name, value)
    _configure_stdout()
    _install_signal_handlers(ctx)
    _configure_logging()
    if ctx.invoked_subcommand is None:
        # `ctx.invoke(track)` would not parse the command line, which converts and validates the defaults.
        with track.make_context("track", [], parent=ctx) as track_context:
            track.invoke(track_context)


def _configure_stdout() -> None:
    # A pipe on Windows cannot encode every file name. Line buffering writes only complete lines, and reports a write
    # error at the first one.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)


def _install_signal_handlers(ctx: click.Context) -> None:
    """Treat SIGTERM like Ctrl-C until `ctx` closes. Do the same for SIGHUP, unless it is ignored, as under nohup."""
    handlers: dict[int, Any] = {signal.SIGTERM: signal.default_int_handler}
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        # It is forwarded because a window installs its own SIGTERM handler.
        handlers[signal.SIGHUP] = lambda *_: signal.raise_signal(signal.SIGTERM)
    for signal_number, handler in handlers.items():
        previous_handler = signal.signal(signal_number, handler)
        ctx.call_on_close(partial(signal.signal, signal_number, previous_handler))


def _configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(FlagFormatter())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("eyecontact").setLevel(logging.INFO)
