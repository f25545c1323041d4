"""The labeling view: the canvas and its two lists, with the mouse and keyboard actions that edit labels."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QCursor
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from ....realtime.frames import Point
from ....realtime.gui import theme
from ....realtime.keypoints.skeleton import Skeleton
from ....realtime.sources.image_io import read_image
from ....realtime.visualization.annotators import generate_keypoint_colors
from ...datasets import LabelError
from ..editor import LabelEditor
from ..project import DELETED, NOT_VISIBLE, KeypointLabel, Project, ProjectFrame
from .canvas import Canvas, Handle
from .list_views import FrameList, KeypointList

_HELP_TEXT = (
    "Click: place. Drag: move or pan. Wheel, + -, 0: zoom.\n"
    "Left, Right: frame. Up, Down: point. P: place at the pointer. Shift+arrow: nudge."
)
_FRAME_LIST_WIDTH_PX = 200
_KEYPOINT_LIST_WIDTH_PX = 220
_ZOOM_FACTOR = 1.5
_PLACEHOLDER_IMAGE_SHAPE = (480, 640, 3)


class LabelingView(QWidget):
    """Edits the labels of `project`, one frame at a time.

    Attributes:
        frame_index: The index of the displayed frame in the project.
        keypoint_index: The index of the selected keypoint in the skeleton.
        interaction_count: Increases with every user action, so a task can tell whether the user has been working.
    """

    labels_changed = Signal()
    save_failed = Signal(str)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project = project
        self.frame_index = 0
        self.keypoint_index = 0
        self.interaction_count = 0
        self._editor = LabelEditor(project)
        self._has_image = False
        self._is_click_enabled = False  # whether a click sets the position of the selected keypoint
        self.canvas = Canvas()
        self.hint_label = theme.create_label(role="title")
        self.frame_list = FrameList(_FRAME_LIST_WIDTH_PX, self.show_frame)
        self.keypoint_list = KeypointList(_KEYPOINT_LIST_WIDTH_PX, self._select_keypoint)
        self.canvas.clicked.connect(self._handle_click)
        self.canvas.handle_moved.connect(self._handle_drop)
        self.canvas.handle_removed.connect(self._delete_label)
        self._create_layout()
        self._bind_shortcuts()
        incomplete_frames = project.incomplete_frames
        self.show_frame(project.frames.index(incomplete_frames[0]) if incomplete_frames else 0)

    def _create_layout(self) -> None:
        actions = {
            "Accept (Enter)": self._accept_proposals,
            "Unseen (U)": self._label_not_visible,
            "Delete (Del)": self._delete_selected_label,
            "Next open (N)": self._show_next_incomplete_frame,
            "Undo (Ctrl+Z)": self._undo_edit,
            "Redo (Ctrl+Y)": self._redo_edit,
        }
        button_grid = QGridLayout()
        for index, (caption, action) in enumerate(actions.items()):
            button_grid.addWidget(theme.create_button(caption, action, "small"), *divmod(index, 2))
        center_column = QVBoxLayout()
        center_column.addWidget(self.hint_label)
        center_column.addWidget(self.canvas, 1)
        center_column.addWidget(theme.create_label(_HELP_TEXT, "caption", wrap=True))
        right_column = QVBoxLayout()
        right_column.addWidget(self.keypoint_list, 1)
        right_column.addLayout(button_grid)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.frame_list)
        layout.addLayout(center_column, 1)
        layout.addLayout(right_column)

    def _bind_shortcuts(self) -> None:
        # These do not auto-repeat, because a held key would label frames that the user has not looked at.
        labeling_shortcuts = {
            "Return": self._accept_proposals,
            "Enter": self._accept_proposals,
            "U": self._label_not_visible,
            "Del": self._delete_selected_label,
            "Backspace": self._delete_selected_label,
            "P": self._label_cursor_position,
        }
        theme.bind_shortcuts(self, labeling_shortcuts, repeat=False)
        repeating_shortcuts = {
            "N": self._show_next_incomplete_frame,
            "Ctrl+Z": self._undo_edit,
            "Ctrl+Y": self._redo_edit,
            "Ctrl+Shift+Z": self._redo_edit,
            "0": self.canvas.reset_zoom,
            "+": partial(self._zoom_canvas, _ZOOM_FACTOR),
            "=": partial(self._zoom_canvas, _ZOOM_FACTOR),
            "-": partial(self._zoom_canvas, 1 / _ZOOM_FACTOR),
            "Left": lambda: self.show_frame(self.frame_index - 1),
            "Right": lambda: self.show_frame(self.frame_index + 1),
            "Up": lambda: self._select_keypoint(self.keypoint_index - 1),
            "Down": lambda: self._select_keypoint(self.keypoint_index + 1),
            "Shift+Left": partial(self._translate_keypoint, -1, 0),
            "Shift+Right": partial(self._translate_keypoint, 1, 0),
            "Shift+Up": partial(self._translate_keypoint, 0, -1),
            "Shift+Down": partial(self._translate_keypoint, 0, 1),
        }
        theme.bind_shortcuts(self, repeating_shortcuts)

    @property
    def current_frame(self) -> ProjectFrame:
        """The displayed frame, or a placeholder if the project has none."""
        return self.project.frames[self.frame_index] if self.project.frames else ProjectFrame("")

    @property
    def _selected_name(self) -> str:
        return self.project.skeleton.points[self.keypoint_index]

    @property
    def _positions(self) -> dict[str, Point]:
        return self.current_frame.proposals | self.current_frame.visible_points

    def show_frame(self, index: int) -> None:
        """Display the frame at `index`, clamped to the valid range."""
        self.frame_index = max(0, min(index, len(self.project.frames) - 1))
        image = read_image(self.project.directory / self.current_frame.image_path)
        self._has_image = image is not None
        self.canvas.show_image(np.zeros(_PLACEHOLDER_IMAGE_SHAPE, np.uint8) if image is None else image)
        self._select_next_unlabeled(0)
        self.canvas.scroll_to_handles()

    def set_skeleton(self, skeleton: Skeleton) -> None:
        """Save and display `skeleton`. If that raises, the project and the view are unchanged."""
        self._editor.set_skeleton(skeleton)
        self.show_frame(self.frame_index)

    def refresh_view(self) -> None:
        """Redraw the handles and the lists from the project."""
        skeleton = self.project.skeleton
        frame = self.current_frame
        positions = self._positions
        self.keypoint_index = min(self.keypoint_index, len(skeleton.points) - 1)
        colors_bgr = generate_keypoint_colors(len(skeleton.points))
        colors = {name: QColor(*color[::-1]) for name, color in zip(skeleton.points, colors_bgr, strict=True)}
        handles = [
            Handle(name, point, colors[name].name(), name in frame.proposals) for name, point in positions.items()
        ]
        self.canvas.show_handles(handles, self._selected_name)
        edges = [edge for edge in skeleton.edges if set(edge) <= positions.keys()]
        self.canvas.show_paths(theme.ACCENT, [np.array([positions[start], positions[end]]) for start, end in edges])
        self.hint_label.setText(self._get_hint())
        self.keypoint_list.show_keypoints(frame, colors, self.keypoint_index)
        self.frame_list.show_frames(self.project, self.frame_index)

    def _get_hint(self) -> str:
        if not self._has_image:
            return "This image is missing. Its labels are kept." if self.project.frames else "Add a video to begin."
        if self._is_click_enabled:
            return f"Click {self._selected_name}"
        return "Drag what is wrong, then press Enter" if self.current_frame.proposals else "Press Enter to continue"

    def _show_next_incomplete_frame(self) -> None:
        frames = self.project.frames
        indices = ((self.frame_index + offset) % len(frames) for offset in range(1, len(frames)))
        incomplete_indices = (index for index in indices if self.project.is_incomplete(frames[index]))
        self.show_frame(next(incomplete_indices, self.frame_index))

    def _zoom_canvas(self, factor: float) -> None:
        positions = self._positions
        self.canvas.zoom_view(factor, positions.get(self._selected_name) or next(iter(positions.values()), None))

    def _is_unset(self, name: str) -> bool:
        return name not in self.current_frame.labels and name not in self.current_frame.proposals

    def _select_keypoint(self, index: int, *, is_explicit: bool = True) -> None:
        self.keypoint_index = index % len(self.project.skeleton.points)
        self.interaction_count += 1
        # After an automatic selection, an accidental click must not move a keypoint that is already set.
        self._is_click_enabled = is_explicit or self._is_unset(self._selected_name)
        self.refresh_view()

    def _select_next_unlabeled(self, start_index: int) -> None:
        """Select the first unlabeled keypoint from `start_index` on, preferring those without a proposal."""
        names = self.project.skeleton.points
        frame = self.current_frame
        indices = [(start_index + offset) % len(names) for offset in range(len(names))]
        unlabeled_indices = [index for index in indices if names[index] not in frame.labels]
        index = min(unlabeled_indices, key=lambda index: names[index] in frame.proposals, default=start_index)
        self._select_keypoint(index, is_explicit=False)

    def _handle_click(self, position: Point, handle_name: str | None) -> None:
        """A click on another keypoint's handle selects it, unless the selected keypoint has no position yet."""
        name = self._selected_name
        if self._is_click_enabled and (handle_name in (None, name) or name not in self._positions):
            self._set_labels({name: position})
        elif handle_name:
            self._select_keypoint(self.project.skeleton.points.index(handle_name))

    def _handle_drop(self, name: str, position: Point) -> None:
        has_unset_keypoint = any(map(self._is_unset, self.project.skeleton.points))
        self._set_labels({name: position}, None if has_unset_keypoint else name)

    def _label_cursor_position(self) -> None:
        cursor_position = self.canvas.mapFromGlobal(QCursor.pos())
        if self._is_click_enabled and self.canvas.rect().contains(cursor_position):
            position = self.canvas.map_to_image(cursor_position.toPointF())
            self._set_labels({self._selected_name: self.canvas.clamp_to_image(position)})

    def _translate_keypoint(self, dx: int, dy: int) -> None:
        name = self._selected_name
        if name in self._positions:
            x, y = self._positions[name]
            self._set_labels({name: self.canvas.clamp_to_image((x + dx, y + dy))}, name)

    def _label_not_visible(self) -> None:
        self._set_labels({self._selected_name: NOT_VISIBLE})

    def _delete_label(self, name: str) -> None:
        self._set_labels({name: DELETED}, name)

    def _delete_selected_label(self) -> None:
        self._delete_label(self._selected_name)

    def _accept_proposals(self) -> None:
        self._set_labels(self.current_frame.proposals)
        if not self.project.is_incomplete(self.current_frame):
            self._show_next_incomplete_frame()

    def _set_labels(self, labels: Mapping[str, KeypointLabel], next_name: str | None = None) -> None:
        """Save `labels`, and then select the keypoint `next_name`, or else the next unlabeled one."""
        if self._has_image:
            self._run_edit(lambda: self._editor.set_labels(self.current_frame, labels))
        if next_name is None:
            self._select_next_unlabeled(self.keypoint_index)
        else:  # A click may set a keypoint that has just been deleted.
            is_deleted = self.current_frame.labels.get(next_name) == DELETED
            self._select_keypoint(self.project.skeleton.points.index(next_name), is_explicit=is_deleted)

    def _undo_edit(self) -> None:
        self._run_edit(lambda: self._show_edited_frame(self._editor.undo_edit()))

    def _redo_edit(self) -> None:
        self._run_edit(lambda: self._show_edited_frame(self._editor.redo_edit()))

    def _show_edited_frame(self, frame: ProjectFrame | None) -> None:
        if frame:
            self.show_frame(self.project.frames.index(frame))

    def _run_edit(self, edit: Callable[[], object]) -> None:
        try:
            edit()
        except (LabelError, OSError) as error:
            self.save_failed.emit(f"That was not saved: {error}")
        else:
            self.labels_changed.emit()
