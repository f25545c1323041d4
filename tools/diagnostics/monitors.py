"""Print one line per monitor, followed by a tab and the remedy if there is a problem. `system` runs it as a script."""

import sys

from ...realtime.errors import OutputError


def main() -> None:
    """Start Qt and print the monitors, or exit with the reason why Qt cannot start."""
    try:
        from ...realtime.gui.application import start_application

        application = start_application()
    except OutputError as error:
        sys.exit(str(error))
    from ...realtime.gui.monitors import get_screen

    for number, screen in enumerate(map(get_screen, application.screens()), 1):
        if screen.size_mm:
            width_mm, height_mm = screen.size_mm
            print(f"{number}: {screen}, {width_mm:g}x{height_mm:g} mm")
        else:
            print(f"{number}: {screen}, size unknown\tCalibrate with --screen-mm.")


if __name__ == "__main__":
    main()
