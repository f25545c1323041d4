"""`eyecontact train`."""

from pathlib import Path
from typing import Any

import click

from ..training.config import require_torch
from ..training.detection.config import AUGMENTATIONS, DetectorConfig
from .parameter_types import PATH
from .training_options import MINUTES, model_output_option, network_options, show_resumable_progress


# The options from --minutes on have the names of the fields of `DetectorConfig`.
@click.command()
@click.argument("dataset_directory", metavar="DATA", type=PATH)
@model_output_option
@click.option("--minutes", type=MINUTES, default=DetectorConfig.minutes, help="The total training time.")
@click.option("--four-box", is_flag=True, help="Find each object's point as the corner where four boxes meet.")
@click.option("--point", metavar="NAME", help="Learn only this one of the labels' points.")
@click.option(
    "--augment", type=click.Choice(AUGMENTATIONS), default=DetectorConfig.augment, help="How images are varied."
)
@network_options
def train(dataset_directory: Path, output_directory: Path, **config_options: Any) -> None:
    """Train a detector on your own labeled images.

    DATA is a COCO, YOLO, Pascal VOC or Oxford Hand directory. After Ctrl-C, the same command resumes where it stopped.

    \b
    Examples:
      eyecontact train parts --out parts-model --minutes 10
      eyecontact train logs --out pith-model --four-box --augment any-way-up
    """
    from ..datasets import read_dataset

    require_torch()
    config = DetectorConfig(**config_options)
    dataset = read_dataset(dataset_directory)

    from ..training.detection.trainer import train_detector  # imports PyTorch, so the labels are checked first

    with show_resumable_progress(60 * config.minutes) as on_step:
        train_detector(dataset, output_directory, config, on_step)
