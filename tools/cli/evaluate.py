"""`eyecontact evaluate`."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..evaluation.defaults import DEFAULT_IOU_THRESHOLDS, SPLIT_CHOICES
from .options import engine_option, json_option, min_score_option
from .parameter_types import PATH, NumberRange
from .progress import show_progress

if TYPE_CHECKING:
    from ...engines import Model

log = logging.getLogger(__name__)

SHIPPED_DETECTOR_NAMES = ("hands", "pith")


@click.command()
@click.argument("dataset_directory", metavar="DATA", type=PATH)
@click.option(
    "--model",
    "model_name",
    metavar="MODEL",
    required=True,
    help=f"A directory that `eyecontact train` wrote, or {' or '.join(SHIPPED_DETECTOR_NAMES)}.",
)
@click.option("--out", "output_directory", metavar="FOLDER", type=PATH, help="For the metrics, plots and worst cases.")
@click.option(
    "--iou",
    "iou_thresholds",
    type=NumberRange(0.01, 1),
    multiple=True,
    default=DEFAULT_IOU_THRESHOLDS,
    help="The IoU threshold of a match; may be repeated.",
)
@min_score_option
@click.option(
    "--part",
    "split",
    type=click.Choice(SPLIT_CHOICES),
    default="auto",
    help="auto takes the held-out split, or all of a dataset that has no splits and was not trained on.",
)
@json_option
@engine_option
def evaluate(
    dataset_directory: Path,
    model_name: str,
    output_directory: Path | None,
    iou_thresholds: tuple[float, ...],
    min_score: float,
    split: str,
    as_json: bool,
    engine: str,
) -> None:
    """Evaluate a detector on labeled images.

    DATA is a directory as for `eyecontact train`.

    \b
    Examples:
      eyecontact evaluate parts --model parts-model --out report
      eyecontact evaluate oxford --model hands --iou 0.25 --iou 0.5
    """
    from ..datasets import read_dataset
    from ..evaluation.detector import evaluate_detector, select_images
    from ..evaluation.detector_report import check_report_directory, format_detector_metrics, write_detector_report

    if output_directory:
        check_report_directory(output_directory)
    model = _resolve_model(model_name)
    model.load_detector_card()  # rejects an invalid model before the dataset is read, which is slow
    images = select_images(read_dataset(dataset_directory), model, split)
    with show_progress(lambda: len(images), "images") as on_image:
        evaluation = evaluate_detector(images, model, iou_thresholds, min_score, engine, on_image)
    metrics = evaluation.compute_metrics()
    try:
        click.echo(json.dumps(metrics.to_json(), indent=2) if as_json else format_detector_metrics(metrics))
    finally:  # the files are written even if standard output is a closed pipe
        if output_directory:
            write_detector_report(output_directory, evaluation, metrics)
            log.info("Wrote the metrics, plots and worst cases to %s.", output_directory)


def _resolve_model(model_name: str) -> Model:
    """Return the model in the directory `model_name` or, if that has no model card, the shipped one of that name."""
    from ...engines import Model
    from ...engines.model_card import CARD_FILE_NAME

    if model_name in SHIPPED_DETECTOR_NAMES and not Path(model_name, CARD_FILE_NAME).exists():
        return Model.from_shipped(model_name)
    return Model(Path(model_name))
