"""`eyecontact profiles`."""

from pathlib import Path

import click


@click.command()
def profiles() -> None:
    """List the saved profiles; * marks the one in use."""
    from ...calibration import ProfileStore

    store = ProfileStore()
    last_used_path = store.get_last_used_path()
    paths = store.list_paths()
    if last_used_path and last_used_path.exists() and last_used_path not in paths:
        paths.append(last_used_path)
    for path in paths:
        marker = "*" if path == last_used_path else " "
        click.echo(f"{marker} {path.stem}: {_describe_profile(path)}")
    if paths:
        click.echo(f"Profiles are kept in {store.directory}.", err=True)
    else:
        click.echo("No profiles yet. Run `eyecontact calibrate`.", err=True)


def _describe_profile(path: Path) -> str:
    """Return a one-line summary of the profile at `path`, or the reason that it cannot be loaded."""
    from ...calibration import ProfileError, load_profile
    from ...engines.common.parameters import replace_parameters_with_flags

    try:
        profile = load_profile(path)
    except ProfileError as error:
        return replace_parameters_with_flags(str(error))
    creation_date = profile.created[: len("YYYY-MM-DD")]
    return f"{creation_date}, screen {profile.screen}, error {profile.quality}"
