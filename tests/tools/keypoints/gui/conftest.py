import pytest
from eyecontact.realtime.gui.application import start_application
from eyecontact.tools.keypoints.gui.main_window import KeypointWindow


@pytest.fixture
def open_window(qtbot):
    """Return a function that shows a keypoint window, with the project at a path if one is given."""

    def show_window(project_path=None, *, assist=False):
        start_application()
        window = KeypointWindow(assist=assist, engine="cpu")
        qtbot.addWidget(window)
        if project_path:
            window.open_project(project_path)
        with qtbot.waitExposed(window):
            window.show()
        return window

    return show_window
