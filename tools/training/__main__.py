"""Rebuild a shipped model: `python -m eyecontact.tools.training --help`."""

import dataclasses
import importlib
import logging
from pathlib import Path

import click
from msgspec.structs import replace

from .config import TrainingConfig
from .data_loader import get_loader_worker_count
from .detection.trainer import train_detector
from .loop import train_network
from .onnx_export import export_model
from .recipes.model_cards import CARD_DESCRIPTIONS
from .run_setup import prepare_device

_EXISTING_DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
_DETECTOR_TRAINER_MODELS = ("hands", "pith", "pupil")  # modules of `sets`; the other models are modules of `recipes`
_DEVICE_SAMPLED_MODELS = ("eye_net", "face_tracker")  # PyTorch augments their batches on the training device


@click.command()
@click.argument("model", type=click.Choice(list(CARD_DESCRIPTIONS)))
@click.option("--data", "data_directory", type=_EXISTING_DIRECTORY, required=True, help="The data directory.")
@click.option(
    "--labels",
    "label_directory",
    type=_EXISTING_DIRECTORY,
    required=True,
    help="The directory that teacher.py and dog_teachers.py wrote.",
)
@click.option("--minutes", type=click.FloatRange(0, min_open=True), required=True, help="Total training time.")
@click.option(
    "--out", "output_directory", type=click.Path(path_type=Path), required=True, help="The model directory to write."
)
@click.option(
    "--checkpoint",
    "checkpoint_path",
    type=click.Path(path_type=Path),
    help="Resumed if it exists.  [default: MODEL.pt]",
)
@click.option(
    "--threads",
    "thread_count",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    help="For PyTorch, and for preparing samples.",
)
def main(
    model: str,
    data_directory: Path,
    label_directory: Path,
    minutes: float,
    output_directory: Path,
    checkpoint_path: Path | None,
    thread_count: int,
) -> None:
    """Train one of the shipped models, and write it with its card."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("eyecontact").setLevel(logging.INFO)
    command = f"python -m {__package__} {model} --data DATA --labels LABELS --minutes {minutes:g} --out {model}"
    card_fields = {"name": model, **CARD_DESCRIPTIONS[model], "recipe": command}

    if model in _DETECTOR_TRAINER_MODELS:
        module = importlib.import_module(f"{__package__}.sets.{model}")
        config = dataclasses.replace(module.CONFIG, minutes=minutes, threads=thread_count, overwrite=True)
        dataset = module.build_dataset(data_directory, label_directory / model)
        train_detector(dataset, output_directory, config, card_fields=card_fields)
        return

    device = prepare_device(TrainingConfig(threads=thread_count))
    module = importlib.import_module(f"{__package__}.recipes.{model}")
    if model in _DEVICE_SAMPLED_MODELS:
        recipe = module.build_recipe(data_directory, label_directory, device, thread_count)
        worker_count = 0
    else:
        recipe = module.build_recipe(data_directory, label_directory)
        worker_count = get_loader_worker_count(device, thread_count)
    checkpoint_path = checkpoint_path or Path(f"{model}.pt")
    metrics = train_network(recipe, minutes, checkpoint_path, device, worker_count=worker_count)
    export_model(recipe, output_directory, replace(recipe.card, **card_fields, validation=metrics))


if __name__ == "__main__":
    main()
