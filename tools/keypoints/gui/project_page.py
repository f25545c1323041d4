"""The page of an open project: the labeling view, and the actions that select frames, train and track."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QPushButton, QVBoxLayout, QWidget

from ....engines.common.parameters import replace_parameters_with_flags
from ....engines.model_card import CARD_FILE_NAME
from ....realtime.gui import theme
from ....realtime.gui.live_page import create_row
from ....realtime.sources.image_io import get_natural_sort_key, read_image
from ...datasets import LabelError
from ...training.config import require_torch
from ...training.keypoints.config import KeypointTrainingConfig
from ..arena import ARENA_FILE_NAME
from ..media import add_media_sources, get_available_sources, relocate_media_source
from ..project import MediaSource, Project, ProjectFrame, Proposals
from ..project_store import save_project
from ..skeleton_text import parse_skeleton
from . import tasks
from .arena_window import ArenaWindow
from .dialogs import (
    FormDialog,
    create_frame_selection_fields,
    create_skeleton_fields,
    open_training_dialog,
    prompt_media_paths,
)
from .error_handling import catch_user_errors
from .labeling_view import LabelingView
from .task_runner import Task, TaskRunner

_MODELS_DIRECTORY = "models"
_MIN_PRELABELING_INTERVAL = 10  # in completed frames
_DEFAULT_ADDED_FRAME_COUNT = 20
_EXTERNAL_PROJECT_NOTICE = (
    "This is another program's project, and its files are never changed. To label or train here, make a copy."
)


class ProjectPage(QWidget):
    """Edits `project`. An external project is read-only, and its only action calls `on_copy`."""

    def __init__(self, project: Project, on_copy: Callable[[], object], *, assist: bool, engine: str) -> None:
        super().__init__()
        self.project = project
        self._engine = engine
        self._is_prelabeling_enabled = assist and not project.is_external
        has_proposals = any(frame.proposals for frame in project.frames)
        self._completed_count_at_prelabeling = self._completed_frame_count if has_proposals else 0
        self._interaction_count_at_task_start = 0
        self.dialog: FormDialog | None = None
        self.arena_window: ArenaWindow | None = None
        self.labeling_view = LabelingView(project)
        self.task_runner = TaskRunner(self)
        self.count_label = theme.create_label(role="caption")
        self.status_label = theme.create_label(role="caption")
        self.notice_label = theme.create_label(role="notice", wrap=True)
        self.notice_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._action_buttons = self._create_action_buttons(on_copy)
        self._stop_button = self._create_button("Stop", "Esc", self.task_runner.stop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 12, 16, 12)
        layout.addLayout(create_row(theme.create_label("eyecontact", "title"), None, *self._action_buttons))
        layout.addWidget(self.labeling_view, 1)
        layout.addWidget(self.notice_label)
        layout.addLayout(create_row(self.count_label, None, self.status_label, self._stop_button))
        for signal in (self.task_runner.warned, self.task_runner.failed, self.labeling_view.save_failed):
            signal.connect(self.show_notice)
        self.task_runner.progressed.connect(self.status_label.setText)
        self.task_runner.state_changed.connect(self._refresh_status)
        self.labeling_view.labels_changed.connect(self._handle_label_change)
        self._refresh_status()
        self.show_notice(_EXTERNAL_PROJECT_NOTICE if project.is_external else "Every change is saved at once.")

    def _create_action_buttons(self, on_copy: Callable[[], object]) -> list[QPushButton]:
        if self.project.is_external:
            return [self._create_button("Make a copy", "C", on_copy)]
        return [
            self._create_button("Videos", "V", lambda: self._prompt_frames(prompt_media_paths(self, images=False))),
            self._create_button("Images", "I", lambda: self._prompt_frames(prompt_media_paths(self, images=True))),
            self._create_button("More frames", "F", self._prompt_more_frames),
            self._create_button("Points", "E", self._prompt_skeleton),
            self._create_button("Train", "T", self._prompt_training),
            self._create_button("Review", "R", self._start_review),
            self._create_button("Scale, zones", "S", self._open_arena_window),
            self._create_button("Track", "K", self._start_tracking),
        ]

    def _create_button(self, caption: str, key: str, action: Callable[[], object]) -> QPushButton:
        button = theme.create_button(f"{caption} ({key})", catch_user_errors(action, self.show_notice), "small")
        theme.bind_shortcuts(self, {key: button.click})
        return button

    @property
    def _completed_frame_count(self) -> int:
        return len(self.project.frames) - len(self.project.incomplete_frames)

    def show_notice(self, text: str) -> None:
        """Show `text`. The label is never hidden, because that would move the image under the cursor."""
        self.notice_label.setText(replace_parameters_with_flags(text))

    def start_frame_selection(self, media_sources: list[MediaSource], count: int, method: str) -> None:
        """Select `count` frames of `media_sources` in the background, and add them to the project."""
        self._start_task(tasks.run_frame_selection, media_sources, count, method, on_result=self._add_selected_frames)

    def _refresh_status(self) -> None:
        name = self.project.directory.resolve().name
        self.count_label.setText(f"{name}: {self._completed_frame_count} of {len(self.project.frames)} frames labeled")
        task = self.task_runner.active_task
        self._stop_button.setEnabled(task is not None)
        self.status_label.setText((self.status_label.text() or "Starting") if task else "")
        for button in self._action_buttons:  # Any other task may preempt pre-labeling.
            button.setEnabled(task in (None, tasks.run_prelabeling))

    def _save_project(self) -> None:
        self.labeling_view.refresh_view()
        self._refresh_status()
        save_project(self.project)

    def _start_task(self, task: Task, *arguments: object, on_result: Callable[[Any], object]) -> None:
        def handle_result(result: object) -> None:
            catch_user_errors(partial(on_result, result), self.show_notice)()

        self._interaction_count_at_task_start = self.labeling_view.interaction_count
        self.task_runner.start(task, (self.project, *arguments), handle_result)

    def _list_models(self) -> list[Path]:
        """Return the project's model directories, oldest first."""
        card_paths = self.project.directory.glob(f"{_MODELS_DIRECTORY}/*/{CARD_FILE_NAME}")
        return sorted((path.parent for path in card_paths), key=get_natural_sort_key)

    def _is_prelabeling_due(self) -> bool:
        """Pre-labeling runs at 10 completed frames and each time their count doubles, until a model is trained."""
        last_count = self._completed_count_at_prelabeling
        return (
            self._is_prelabeling_enabled
            and self._completed_frame_count >= max(last_count + _MIN_PRELABELING_INTERVAL, 2 * last_count)
            and bool(self.project.incomplete_frames)
            and self.task_runner.active_task is None
            and not self._list_models()
        )

    def _handle_label_change(self) -> None:
        self._refresh_status()
        if self._is_prelabeling_due():
            self._completed_count_at_prelabeling = self._completed_frame_count
            catch_user_errors(self._start_prelabeling, self.show_notice)()

    def _start_prelabeling(self) -> None:
        require_torch()
        self._start_task(tasks.run_prelabeling, on_result=self._add_proposals)

    def _add_proposals(self, proposals: Proposals) -> None:
        proposals = dict(proposals)
        current_frame = self.labeling_view.current_frame
        if current_frame.labels:  # The user is labeling it, and the next click could hit a new proposal.
            proposals.pop(current_frame.image_path, None)
        self.project.set_proposals(proposals)
        self._save_project()
        self.show_notice("The hollow diamonds are proposals. They count as labels only once you accept or move them.")

    def _add_frames(self, frames: list[ProjectFrame]) -> None:
        self.project.add_frames(frames)
        self._save_project()
        was_idle = self.labeling_view.interaction_count == self._interaction_count_at_task_start
        if frames and was_idle:  # Never switch frames while the user is labeling.
            self.labeling_view.show_frame(self.project.frames.index(frames[0]))

    def _add_selected_frames(self, frames: list[ProjectFrame]) -> None:
        self._add_frames(frames)
        self.show_notice(f"Picked {len(frames)} frames. Once ten are labeled, points are proposed for the rest.")

    def _prompt_missing_sources(self) -> None:
        for source in self.project.missing_sources:
            title = f"Where is {Path(source.path).name} now? Its labels are kept"
            if Path(source.path).suffix:
                path = QFileDialog.getOpenFileName(self, title)[0]
            else:
                path = QFileDialog.getExistingDirectory(self, title)
            if path:
                relocate_media_source(self.project, source, Path(path))
                self._save_project()

    def _prompt_frames(self, media_paths: list[Path]) -> None:
        def add_media(count: int, method: str) -> None:
            media_sources = add_media_sources(self.project, media_paths)
            self._save_project()
            self.start_frame_selection(media_sources, count, method)

        if media_paths:
            fields = create_frame_selection_fields(_DEFAULT_ADDED_FRAME_COUNT)
            self.dialog = FormDialog(self, "Add frames", fields, add_media)

    def _prompt_more_frames(self) -> None:
        self._prompt_missing_sources()
        self._prompt_frames([self.project.directory / source.path for source in get_available_sources(self.project)])

    def _prompt_skeleton(self) -> None:
        self.task_runner.stop()
        self.dialog = FormDialog(self, "Points", create_skeleton_fields(self.project.skeleton), self._set_skeleton)

    def _set_skeleton(self, points: str, edges: str, pairs: str) -> None:
        self.labeling_view.set_skeleton(parse_skeleton(points, edges, pairs or None))
        self._refresh_status()

    def _prompt_training(self) -> None:
        require_torch()
        self.dialog = open_training_dialog(self, self._list_models(), self._start_training)

    def _start_training(self, config: KeypointTrainingConfig) -> None:
        numbers = itertools.count(len(self._list_models()) + 1)
        directories = (self.project.directory / _MODELS_DIRECTORY / f"model-{number}" for number in numbers)
        model_directory = next(directory for directory in directories if not (directory / CARD_FILE_NAME).exists())
        self._start_task(tasks.run_training, model_directory, config, self._engine, on_result=self._finish_training)

    def _finish_training(self, summary: str) -> None:
        self.show_notice(summary)
        if len(self.project.missing_sources) < len(self.project.media_sources):
            self._start_review(notice_prefix=f"{summary} ")

    def _prepare_inference(self) -> Path:
        """Ask for any missing media, and return the newest model's directory."""
        model_directories = self._list_models()
        if not model_directories or not self.project.media_sources:
            raise LabelError("This needs a video, and a model: label some frames, and then train (T).")
        self._prompt_missing_sources()
        return model_directories[-1]

    def _start_review(self, notice_prefix: str = "") -> None:
        def add_uncertain_frames(frames: list[ProjectFrame]) -> None:
            self._add_frames(frames)
            self.show_notice(
                f"{notice_prefix}Added the {len(frames)} frames that it is least sure of. "
                "Correct them and train again, or track (K)."
            )

        model_directory = self._prepare_inference()
        self._start_task(tasks.run_active_learning, model_directory, self._engine, on_result=add_uncertain_frames)

    def _start_tracking(self) -> None:
        def show_output_directory(directory: Path) -> None:
            self.show_notice(f"The tables, measures, plots and drawn videos are in {directory.resolve()}")

        model_directory = self._prepare_inference()
        self._start_task(tasks.run_tracking, model_directory, self._engine, on_result=show_output_directory)

    def _open_arena_window(self) -> None:
        image = read_image(self.project.directory / self.labeling_view.current_frame.image_path)
        if image is None:
            raise LabelError("Choose a frame to set the scale on.")
        self.arena_window = ArenaWindow(image, self.project.directory / ARENA_FILE_NAME, self)
        self.arena_window.show()
