"""The parameters that several keypoint commands share."""

import click

from ..parameter_types import PATH

project_argument = click.argument("project_path", metavar="PROJECT", type=PATH)
model_option = click.option(
    "--model", "model_directory", type=PATH, required=True, help="The directory that `keypoints train` wrote."
)
