"""The top-level functions of the Python API. None of them opens a window."""

import logging
import os
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from functools import partial
from typing import Any

from ..calibration import Profile, ProfileStore, Screen, Target, fit_profile, read_targets
from ..calibration.drift import apply_drift_correction
from ..calibration.optimizers import get_optimizer
from ..calibration.storage.profile_store import ProfileName
from .defaults import DEFAULT_ENGINE, DEFAULT_METHOD, DEFAULT_MIN_SCORE, DEFAULT_TRAINER, STILL_FRAME_RATE_HZ
from .dogs.photo_capture import PhotoCapture
from .dogs.photo_store import Photo, PhotoStore
from .dogs.tracker import DogTrackerFactory
from .dogs.trigger import CaptureSettings
from .dogs.types import Dogs
from .frames import Point, Result
from .gaze.procedure.config import DRIFT_CORRECTION_DURATION_S
from .gaze.procedure.offline import collect_samples, log_missing_samples
from .gaze.procedure.sample_collector import SampleCollector
from .gaze.tracker import GazeTracker
from .gaze.types import Gaze, GazeSample
from .kinds import load_kind
from .pipeline import run_pipeline
from .sources import open_source
from .sources.camera import PHOTO_SIZE_WH
from .sources.factory import SourceLike
from .sources.profile_source import get_camera_name, open_source_for_profile

log = logging.getLogger(__name__)


def detect(
    kind: str,
    source: SourceLike = None,
    *,
    min_score: float = DEFAULT_MIN_SCORE,
    engine: str = DEFAULT_ENGINE,
    keep_all: bool = False,
    **options: Any,
) -> Generator[Result]:
    """Detect objects of one kind in every frame of a source.

    The threads start at the first iteration. Leaving the loop, or calling the generator's `close()`, stops them and
    releases the source.

    Args:
        kind: "eyes", "dogs", "hands", "pith", "objects" or "keypoints", or another module in `realtime/kinds`.
        source: A camera number, a stream URL, the path of a video, an image or a directory of images, or a `Source`.
            None is the default camera.
        min_score: The minimum score of a detection, from 0 to 1.
        engine: "auto", "cpu" or "tensorrt".
        keep_all: If True, a live source's results are queued for a slow consumer, which otherwise receives only the
            newest. No result of a file is ever dropped.
        **options: `method` for "eyes"; `tolerance` and `landmarks` for "dogs"; and `model`, the directory of a trained
            model, which "objects" and "keypoints" require.

    Yields:
        One `Result` per frame: a `Dogs` for "dogs", and a `Poses` for "keypoints".

    Raises:
        ValueError: `kind` or the value of an option is unknown, or `model` is missing or does not apply.
        SourceError: The source cannot be opened or read.
        EngineError: The model cannot be loaded or run.
    """
    loaded_kind = load_kind(kind, "detect")
    if loaded_kind.requires_model and "model" not in options:
        raise ValueError(f"The kind {kind!r} requires `model`, the directory of a trained model.")
    if "model" in options and not loaded_kind.requires_model:
        raise ValueError(f"The kind {kind!r} takes no `model`; got {options['model']!r}.")
    return run_pipeline(open_source(source), loaded_kind.prepare(engine, min_score, **options), keep_all=keep_all)


def track(
    source: SourceLike = None,
    profile: Profile | ProfileName | None = None,
    *,
    engine: str = DEFAULT_ENGINE,
    keep_all: bool = False,
    method: str | None = None,
) -> Generator[GazeSample]:
    """Track where on the screen a calibrated person looks.

    The threads start at the first iteration. Leaving the loop, or calling the generator's `close()`, stops them and
    releases the source.

    Args:
        source: A source as for `detect`. None is the profile's camera if it is connected, or else the default camera.
        profile: A `Profile`, the name of a saved one, or the path of its file. None is the last one used.
        engine: "auto", "cpu" or "tensorrt".
        keep_all: If True, a live source's samples are queued for a slow consumer, which otherwise receives only the
            newest. No sample of a file is ever dropped.
        method: The eye measurement method: "network", "four-box" or "hough". None is the profile's method.

    Yields:
        One `GazeSample` per frame.

    Raises:
        ValueError: `method` is unknown.
        ProfileError: The profile cannot be loaded, or does not match the frames, the method or the models.
        SourceError: The source cannot be opened or read.
        EngineError: A model cannot be loaded or run.
    """
    return (result.sample for result in track_frames(source, profile, engine=engine, keep_all=keep_all, method=method))


def track_frames(
    source: SourceLike = None,
    profile: Profile | ProfileName | None = None,
    *,
    engine: str = DEFAULT_ENGINE,
    keep_all: bool = False,
    method: str | None = None,
) -> Generator[Gaze]:
    """Track the gaze as `track` does, and yield each sample with its frame and its faces.

    Args:
        source: A source as for `detect`. None is the profile's camera if it is connected, or else the default camera.
        profile: A `Profile`, the name of a saved one, or the path of its file. None is the last one used.
        engine: "auto", "cpu" or "tensorrt".
        keep_all: If True, a live source's results are queued for a slow consumer, which otherwise receives only the
            newest. No result of a file is ever dropped.
        method: The eye measurement method: "network", "four-box" or "hough". None is the profile's method.

    Yields:
        One `Gaze` per frame, which `Recording.write` accepts.

    Raises:
        ValueError: `method` is unknown.
        ProfileError: The profile cannot be loaded, or does not match the frames, the method or the models.
        SourceError: The source cannot be opened or read.
        EngineError: A model cannot be loaded or run.
    """
    profile = _resolve_profile(profile)
    source = open_source_for_profile(source, profile)
    tracker = GazeTracker(profile, get_camera_name(source), method)
    return run_pipeline(source, partial(tracker.open, engine), keep_all=keep_all)


def calibrate(
    source: SourceLike,
    targets: Mapping[int, Target] | str | os.PathLike[str],
    screen: Screen,
    *,
    name: str = "unnamed",
    engine: str = DEFAULT_ENGINE,
    method: str = DEFAULT_METHOD,
    trainer: str = DEFAULT_TRAINER,
    on_frame: Callable[[Gaze], object] = lambda _: None,
) -> Profile:
    """Fit a profile to a recording in which a person looked at known targets.

    Args:
        source: The path of a video or of a directory of images, or a `Source` that is not live.
        targets: The path of a targets file, or a mapping from frame numbers to the `Target` shown in each.
        screen: The screen on which the targets were shown.
        name: The profile's name.
        engine: "auto", "cpu" or "tensorrt".
        method: The eye measurement method: "network", "four-box" or "hough".
        trainer: The optimizer: "br" (Bayesian regularization), "lm" (Levenberg-Marquardt) or "scg" (scaled conjugate
            gradient).
        on_frame: Called with the uncalibrated `Gaze` of each frame.

    Returns:
        The profile, which is not saved. Pass it to `save_profile` to keep it.

    Raises:
        ValueError: `method` or `trainer` is unknown.
        CalibrationError: The targets are invalid or do not match the recording, or too few of them are usable.
        SourceError: The source is live or cannot be read.
        EngineError: A model cannot be loaded or run.
    """
    get_optimizer(trainer)  # rejects an unknown name before the recording is processed
    if not isinstance(targets, Mapping):
        targets = read_targets(targets, screen)
    collector, setup = collect_samples(open_source(source), targets, GazeTracker(method=method), engine, on_frame)
    profile = collector.fit_profile(targets, lambda samples: fit_profile(name, samples, screen, setup, trainer))
    log_missing_samples(profile)
    return profile


def correct_drift(
    source: SourceLike, profile: Profile | ProfileName | None, at_px: Point, *, engine: str = DEFAULT_ENGINE
) -> Profile:
    """Correct a profile's drift from the next two seconds of a source, in which the person looks at one point.

    Args:
        source: A source as for `track`.
        profile: A `Profile`, the name of a saved one, or the path of its file. None is the last one used.
        at_px: The (x, y) of the point, in screen pixels.
        engine: "auto", "cpu" or "tensorrt".

    Returns:
        A copy of the profile with an offset that moves the measured gaze to `at_px`. It is not saved.

    Raises:
        CalibrationError: `at_px` is outside the screen, or the measurements are not usable.
        ProfileError: The profile cannot be loaded, or does not match the frames or the models.
        SourceError: The source cannot be opened or read.
        EngineError: A model cannot be loaded or run.
    """
    profile = _resolve_profile(profile)
    profile.screen.check_contains(at_px)
    target = Target((float(at_px[0]), float(at_px[1])))
    collector = SampleCollector()
    targets = {}
    with closing(track_frames(source, profile, engine=engine, keep_all=True)) as results:
        for result in results:
            frame = result.frame
            elapsed_s = frame.index / STILL_FRAME_RATE_HZ if frame.is_still else frame.timestamp_s
            if elapsed_s >= DRIFT_CORRECTION_DURATION_S:
                break
            collector.add_result(frame.index, result)
            targets[frame.index] = target
    return collector.fit_profile(targets, lambda samples: apply_drift_correction(profile, samples[0]))


def photograph_dogs(
    source: SourceLike = None,
    out: PhotoStore | str | os.PathLike[str] | None = None,
    *,
    engine: str = DEFAULT_ENGINE,
    on_frame: Callable[[Dogs], object] = lambda _: None,
    **settings: Any,
) -> list[Photo]:
    """Save the best frame of each interval in which every dog faces the lens.

    The call returns when the source ends or a limit is reached. On a live source, Ctrl-C also ends it normally.

    Args:
        source: A source as for `detect`.
        out: The output directory. None is `eyecontact` in the user's Pictures directory.
        engine: "auto", "cpu" or "tensorrt".
        on_frame: Called with the `Dogs` of each frame.
        **settings: `dogs`, the minimum number of dogs (1); `photos`, the maximum number of photos (10); `between_s`,
            the minimum time between photos (2); `for_s`, a duration after which the best photos are kept (None);
            `tolerance`, the maximum `Dog.turn` of a facing dog (0.2); and `landmarks`, "network" or "cascade".

    Returns:
        The saved photos.

    Raises:
        ValueError: A setting is out of range.
        OutputError: A photo cannot be written.
        SourceError: The source cannot be opened or read.
        EngineError: A model cannot be loaded or run.
    """
    capture_settings = CaptureSettings(**settings)
    source = open_source(source, PHOTO_SIZE_WH)
    tracker_factory = DogTrackerFactory(
        tolerance=capture_settings.tolerance,
        landmarks=capture_settings.landmarks,
        engine=engine,
        scan_tiles_while_facing=True,
    )
    capture = PhotoCapture(source, out if isinstance(out, PhotoStore) else PhotoStore(out), capture_settings)
    try:
        with closing(run_pipeline(source, tracker_factory, keep_all=True)) as results:
            for result in results:
                capture.process_result(result)
                on_frame(result)
                if capture.is_stopped:
                    break
    except KeyboardInterrupt:
        if source.is_recording:
            raise
    finally:
        capture.stop()
        if capture.frame_count:
            log.info("%s", capture.format_summary())
    return capture.photos


def _resolve_profile(profile: Profile | ProfileName | None) -> Profile:
    return profile if isinstance(profile, Profile) else ProfileStore().load(profile)
