"""`eyecontact cameras`."""

import click


@click.command()
def cameras() -> None:
    """List the cameras, by number and name."""
    from ...realtime.sources.camera import find_camera, list_cameras

    find_camera(None)  # raises an error with advice if there is no camera
    for camera in list_cameras():
        click.echo(f"{camera.number}: {camera.name}")
