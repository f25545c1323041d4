"""`eyecontact keypoints`."""

from functools import cached_property
from typing import Any

import click


class _KeypointsGroup(click.Group):
    """A group that imports its subcommands on first use, so that they add nothing to other commands' start-up."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        del self.commands  # the base class's empty dictionary would hide the property

    @cached_property
    def commands(self) -> dict[str, click.Command]:  # pyright: ignore[reportIncompatibleVariableOverride]
        from .models import evaluate, propose, review, train
        from .projects import add, export, import_, label, new
        from .tracks import arena, measure, track

        subcommands = (add, arena, evaluate, export, import_, label, measure, new, propose, review, track, train)
        return {str(command.name): command for command in subcommands}


@click.group(cls=_KeypointsGroup, invoke_without_command=True)
@click.pass_context
def keypoints(ctx: click.Context) -> None:
    """Label any points in a few frames, train, and track them.

    With no command, opens the window in which the whole job can be done.

    A PROJECT is a directory that `keypoints new` made. Commands that only read also take a DeepLabCut project, a
    CollectedData.csv or its directory, or a COCO keypoints file.

    \b
    Examples:
      eyecontact keypoints new mouse day1.mp4 --points snout,left_ear,right_ear,tail
      eyecontact keypoints label mouse
      eyecontact keypoints train mouse --out mouse-model
      eyecontact keypoints track videos --model mouse-model --out tracks
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(keypoints.commands["label"])
