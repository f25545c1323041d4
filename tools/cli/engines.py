"""`eyecontact engines`."""

from pathlib import Path

import click

from .parameter_types import EXISTING_DIRECTORY


@click.group()
def engines() -> None:
    """Prepare the GPU's engines."""


@engines.command()
@click.argument("model_directories", metavar="[MODELS]...", nargs=-1, type=EXISTING_DIRECTORY)
@click.option(
    "--out",
    "output_directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="A directory.  [default: the engine cache]",
)
def build(model_directories: tuple[Path, ...], output_directory: Path | None) -> None:
    """Build a TensorRT engine for each model, and print its path.

    MODELS are model directories; by default, those that come with eyecontact. TensorRT-RTX needs no GPU for this.
    """
    from ...engines import Model
    from ...engines.common.atomic_files import can_create_file
    from ...engines.tensorrt.cache import get_cache_directory
    from ...engines.tensorrt.prebuild import prebuild_engines

    output_directory = output_directory or get_cache_directory()
    if not can_create_file(output_directory / "model.engine"):
        raise click.ClickException(f"{output_directory} cannot be written to. Give another --out.")
    models = [Model(directory.resolve()) for directory in model_directories] or Model.list_shipped()
    for engine_path in prebuild_engines(models, output_directory):
        click.echo(engine_path)
