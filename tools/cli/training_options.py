"""The options and progress display that the training commands share."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from ..training.config import TrainingConfig
from .options import combine_options
from .parameter_types import EXISTING_FILE, PATH, NumberRange, SizeType
from .progress import show_training_progress

log = logging.getLogger(__name__)

MINUTES = NumberRange(0.01, 100_000)

model_output_option = click.option(
    "--out", "output_directory", metavar="MODEL", type=PATH, required=True, help="The directory to write."
)
# Each parameter has the name of a field of `TrainingConfig`.
network_options = combine_options(
    click.option("--size", "size_wh", type=SizeType(int, 64, 1280), help="The input size.  [default: by the labels]"),
    click.option("--zoom", type=NumberRange(1, 6), help="How far an image is enlarged.  [default: by the labels]"),
    click.option("--backbone", metavar="NAME", default=TrainingConfig.backbone, help="A pretrained network of timm's."),
    click.option("--weights", type=EXISTING_FILE, help="The backbone's weights, instead of downloading them."),
    click.option(
        "--device",
        type=click.Choice(["auto", "cpu", "gpu"]),
        default=TrainingConfig.device,
        help="auto takes a GPU if it can.",
    ),
    click.option("--threads", type=click.IntRange(1, 256), help="[default: one per core]"),
    click.option("--overwrite", is_flag=True, help="Replace the model in MODEL, once the new one is ready."),
)


@contextmanager
def show_resumable_progress(budget_s: float) -> Iterator[Callable[[float, dict[str, float]], None]]:
    """Yield the callback of `show_training_progress`. After Ctrl-C, log how to resume."""
    try:
        with show_training_progress(budget_s) as on_step:
            yield on_step
    except KeyboardInterrupt:
        log.info("Stopped. The same command resumes from here; with fewer --minutes it ends sooner.")
        raise
