"""`eyecontact doctor`."""

import click

from ...engines.common.parameters import replace_parameters_with_flags
from .options import camera_size_option, engine_option


@click.command()
@camera_size_option
@engine_option
def doctor(camera_size_wh: tuple[int, int] | None, engine: str) -> None:
    """Check the cameras, screens and engines, and say how to fix what is missing.

    Each camera is switched on for two seconds; no image is kept. GPU engines are built if necessary.
    With --engine tensorrt, it fails unless every model runs on the GPU.
    """
    from ..diagnostics.engines import check_engines
    from ..diagnostics.system import check_cameras, check_screens, check_sound, check_versions

    findings_by_title = {
        "Versions": check_versions(),
        "Cameras": check_cameras(camera_size_wh),
        "Screens": check_screens(),
        "Sound": check_sound(),
        "Engines": check_engines(engine),
    }
    for title, findings in findings_by_title.items():
        click.secho(title, bold=True)
        for finding in findings:
            click.echo(f"  {replace_parameters_with_flags(finding.text)}")
            if finding.fix:
                click.secho(f"    Fix: {replace_parameters_with_flags(finding.fix)}", fg="yellow")
