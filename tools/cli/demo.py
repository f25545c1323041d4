"""`eyecontact demo`."""

from typing import TYPE_CHECKING, Any

import click

from ...realtime.defaults import DEFAULT_CAMERA_SIZE_WH
from .gaze_options import create_calibration_config, create_calibration_options, create_trainer_option, distance_option
from .options import create_method_option, engine_option, format_size
from .parameter_types import SizeType
from .progress import show_progress
from .usage import reject_options

if TYPE_CHECKING:
    from ...realtime.gaze.procedure.config import CalibrationConfig

HEADLESS_SCREEN_PX = (1920, 1080)
HEADLESS_SCREEN_MM = (344, 194)  # a 15.6-inch laptop
_WINDOW_PARAMETER_NAMES = ("monitor", "target_duration_s", "background_color", "self_paced", "distance_mm")


@click.command()
@click.option("--headless", is_flag=True, help="No window: print the error.")
@click.option("--person", "seed", type=click.IntRange(0, 999), default=4, help="Which simulated person.")
@create_calibration_options()
@distance_option
@click.option(
    "--camera-size",
    "camera_size_wh",
    type=SizeType(int, 240, 4096),
    default=format_size(DEFAULT_CAMERA_SIZE_WH),
    help="The simulated camera's frame size.",
)
@create_method_option()
@create_trainer_option()
@engine_option
def demo(
    headless: bool,
    seed: int,
    distance_mm: float | None,
    camera_size_wh: tuple[int, int],
    method: str,
    trainer: str,
    engine: str,
    **calibration_options: Any,
) -> None:
    """Calibrate and track a simulated person; needs no camera.

    A drawn person follows the dots. The models, pipeline and window are the real ones, and no profile is saved.
    """
    calibration_config = create_calibration_config(method, **calibration_options)
    if headless:
        reject_options("has no effect with --headless", *_WINDOW_PARAMETER_NAMES)
        _run_headless_demo(calibration_config, seed, camera_size_wh, method, trainer, engine)
        return

    from ...realtime.gaze.config import TrackerConfig
    from ...realtime.gui.gaze.launcher import run_demo_window

    tracker_config = TrackerConfig(engine=engine, method=method, trainer=trainer, distance_mm=distance_mm)
    run_demo_window(tracker_config, calibration_config, seed=seed, frame_size_wh=camera_size_wh)


def _run_headless_demo(
    config: CalibrationConfig, seed: int, camera_size_wh: tuple[int, int], method: str, trainer: str, engine: str
) -> None:
    """Calibrate a simulated participant, and print the accuracy on targets that the calibration did not use."""
    from ...calibration import Screen
    from ...calibration.storage.target_files import read_target_list
    from ...realtime.simulation import SimulatedParticipant
    from ...realtime.simulation.accuracy import calibrate_participant, measure_accuracy

    screen = Screen(HEADLESS_SCREEN_PX, HEADLESS_SCREEN_MM)
    participant = SimulatedParticipant(screen, seed, camera_size_wh)
    targets = read_target_list(config.targets_path, screen) if config.targets_path else config.target_count
    with show_progress() as on_frame:
        profile = calibrate_participant(
            participant,
            targets,
            head_step=config.head_step,
            pursuit=config.pursuit,
            method=method,
            trainer=trainer,
            engine=engine,
            on_frame=on_frame,
        )
        accuracy = measure_accuracy(participant, profile, engine, on_frame)
    target_count = sum(not (samples.validation or samples.moving) for samples in profile.dots)
    click.echo(f"Calibrated a simulated person with {target_count} dots. Validation: {profile.quality}.")
    if profile.pursuit:
        click.echo(f"{profile.pursuit} The simulated lag is {1000 * participant.pursuit_lag_s:.0f} ms.")
    click.echo(
        f"Error of single samples on unseen targets: {accuracy.error_px:.0f} px "
        f"({100 * accuracy.error_px / screen.diagonal_px:.1f}% of the diagonal, {accuracy.error_deg:.2f} degrees)."
    )
