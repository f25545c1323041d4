"""The entry point of the dog camera's window."""

from ...dogs.photo_store import PhotoStore
from ...dogs.sounds import load_sounds
from ...dogs.trigger import CaptureSettings
from ...sources.base import Source
from ..application import run_until_closed, start_application


def run_dog_window(
    source: Source,
    output_directory: str | None,
    settings: CaptureSettings,
    engine: str,
    sound: str,
    sound_interval_s: float | None,
) -> None:
    """Run the window until it is closed, delete the discarded photos, and raise any error that ended the session.

    `sound` is the name of a synthesized sound or the path of an audio file.
    """
    sounds = load_sounds(sound)
    start_application()
    from .main_window import DogWindow  # imported after Qt has started, because pyqtgraph's error would be less clear

    window = DogWindow(source, PhotoStore(output_directory), settings, engine, sounds, sound_interval_s)
    run_until_closed(window)
    window.photo_store.delete_discarded_photos()
    if window.error:
        raise window.error
