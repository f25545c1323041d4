"""The options that select a profile: a named one, or that of a study participant."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .options import combine_options
from .parameter_types import PATH
from .usage import reject_options

if TYPE_CHECKING:
    from ...realtime.gaze.profile_location import ProfileLocation

profile_option = click.option(
    "--profile",
    "profile_name",
    metavar="NAME|FILE",
    help="A profile's name, or a .json file.  [default: the last one used]",
)
profile_selection_options = combine_options(
    profile_option,
    click.option(
        "--participant",
        "participant_name",
        metavar="NAME",
        help="Keep this person's profile and recordings in their own directory.",
    ),
    click.option(
        "--study",
        "study_directory",
        metavar="FOLDER",
        type=PATH,
        help="The directory of all participants.  [default: eyecontact/participants in your documents]",
    ),
)


def select_profile_location(
    profile_name: str | None, participant_name: str | None, study_directory: Path | None
) -> ProfileLocation:
    """Return the location that `profile_selection_options` specify, or raise a usage error if they conflict."""
    from ...calibration import Participant
    from ...realtime.gaze.profile_location import ProfileLocation

    if participant_name is None:
        reject_options("needs --participant", "study_directory")
        return ProfileLocation.from_name(profile_name)
    reject_options("cannot go with --participant", "profile_name")
    return ProfileLocation.from_participant(Participant.from_name(participant_name, study_directory))
