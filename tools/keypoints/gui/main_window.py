"""The main window, which creates or opens a project and holds its lock."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import override

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMainWindow, QVBoxLayout, QWidget

from ....engines.common.atomic_files import generate_numbered_paths
from ....realtime.gui import theme
from ....realtime.gui.live_page import create_row
from ..import_export import import_project
from ..media import add_media_sources
from ..project import Project
from ..project_loader import open_project
from ..project_store import create_project, load_project, lock_project
from ..skeleton_text import parse_skeleton
from .dialogs import (
    FormDialog,
    create_frame_selection_fields,
    create_skeleton_fields,
    create_text_field,
    prompt_media_paths,
)
from .error_handling import catch_user_errors
from .project_page import ProjectPage

_WELCOME_TEXT = "Label a few points in 50 frames, train for five minutes, and track them in every frame."
_DEFAULT_FRAME_COUNT = 50
_MAX_INITIAL_SIZE = QSize(1380, 860)
_INTERRUPT_POLL_INTERVAL_MS = 200


def _create_directory_field(preferred_path: Path) -> QLineEdit:
    unused_path = next(path for path in generate_numbered_paths(preferred_path) if not path.exists())
    return create_text_field(str(unused_path))


class KeypointWindow(QMainWindow):
    """Shows a welcome page until a project is opened. `assist` enables pre-labeling."""

    def __init__(self, *, assist: bool = True, engine: str = "auto") -> None:
        super().__init__()
        self.setWindowTitle("eyecontact: keypoints")
        self._assist = assist
        self._engine = engine
        self._project_lock = ExitStack()
        self.page: ProjectPage | None = None
        self.dialog: FormDialog | None = None
        self.notice_label = theme.create_label(role="metric", wrap=True)
        self.setCentralWidget(self._create_welcome_page())
        theme.bind_shortcuts(self, {"Ctrl+Q": self.close})
        # Python handles Ctrl-C only while it executes bytecode, so leave Qt's event loop regularly.
        self._interrupt_timer = QTimer(self, interval=_INTERRUPT_POLL_INTERVAL_MS)
        self._interrupt_timer.timeout.connect(lambda: None)
        self._interrupt_timer.start()
        self.resize(QGuiApplication.primaryScreen().availableSize().boundedTo(_MAX_INITIAL_SIZE))

    def open_project(self, path: Path) -> ProjectPage:
        """Show the project at `path`. An external project is read-only, until the user makes a copy."""
        project = open_project(path)
        if not project.is_external:
            with ExitStack() as stack:  # This releases the lock only if loading fails.
                stack.enter_context(lock_project(project.directory))
                project = load_project(project.directory)  # Another process may have saved it before the lock.
                self._project_lock = stack.pop_all()
        self.page = ProjectPage(project, partial(self._prompt_copy, project), assist=self._assist, engine=self._engine)
        self.setCentralWidget(self.page)
        self.setWindowTitle(f"eyecontact: {project.directory.resolve().name}")
        return self.page

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        self._interrupt_timer.stop()
        if self.page:
            self.page.task_runner.stop()
        self._project_lock.close()

    def _create_welcome_page(self) -> QWidget:
        page = QWidget()
        actions = (
            ("New from videos", "V", partial(self._prompt_new_project, images=False)),
            ("New from images", "I", partial(self._prompt_new_project, images=True)),
            ("Open a project", "O", self._prompt_existing_project),
        )
        buttons = []
        for caption, key, action in actions:
            guarded_action = catch_user_errors(action, self.notice_label.setText)
            theme.bind_shortcuts(page, {key: guarded_action})
            buttons.append(theme.create_button(f"{caption} ({key})", guarded_action))
        title_label = theme.create_label(_WELCOME_TEXT, "title", wrap=True)
        title_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.notice_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = QVBoxLayout(page)
        layout.setSpacing(24)
        layout.addStretch()
        layout.addWidget(title_label)
        layout.addLayout(create_row(None, *buttons, None))
        layout.addWidget(self.notice_label)
        layout.addStretch()
        return page

    def _prompt_existing_project(self) -> None:
        directory = QFileDialog.getExistingDirectory(self, "An eyecontact or DeepLabCut project")
        if directory:
            self.open_project(Path(directory))

    def _prompt_new_project(self, *, images: bool) -> None:
        media_paths = prompt_media_paths(self, images=images)
        if not media_paths:
            return

        def create_new_project(directory: str, points: str, edges: str, pairs: str, count: int, method: str) -> None:
            with create_project(Path(directory).expanduser(), parse_skeleton(points, edges, pairs or None)) as project:
                add_media_sources(project, media_paths)
            page = self.open_project(project.directory)
            page.start_frame_selection(page.project.media_sources, count, method)

        fields = {
            "Folder": _create_directory_field(media_paths[0].with_name(f"{media_paths[0].stem}-keypoints")),
            **create_skeleton_fields(),
            **create_frame_selection_fields(_DEFAULT_FRAME_COUNT),
        }
        self.dialog = FormDialog(self, "A new project", fields, create_new_project)
        fields["Points"].setFocus()

    def _prompt_copy(self, external_project: Project) -> None:
        def copy_project(directory: str) -> None:
            self.open_project(import_project(external_project, Path(directory).expanduser()).directory)

        source_directory = external_project.directory.resolve()
        field = _create_directory_field(source_directory.with_name(f"{source_directory.name}-eyecontact"))
        self.dialog = FormDialog(self, "Make a copy", {"Folder": field}, copy_project)
