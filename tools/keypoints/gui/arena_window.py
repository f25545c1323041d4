"""The window in which the user sets a scale with two clicks, and draws zones."""

import dataclasses
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from ....engines.common.numbers import parse_number
from ....realtime.frames import Point
from ....realtime.gui import theme
from ....realtime.gui.live_page import create_row
from ...datasets.parsing import parse_name
from ..arena import MIN_ZONE_VERTEX_COUNT, Arena, Scale, load_arena, save_arena
from .canvas import Canvas, Handle
from .dialogs import FormDialog, create_choice_field, create_text_field

_WINDOW_SIZE_WH = (1100, 720)
_HELP_TEXT = "Every change is saved. Del removes a zone. The wheel zooms."


class ArenaWindow(QMainWindow):
    """Edits the arena at `path` over the BGR `image`, and saves it after each change."""

    def __init__(self, image: np.ndarray, path: Path, parent: QWidget | None = None) -> None:
        size_wh = (image.shape[1], image.shape[0])
        self.arena = load_arena(path) if path.exists() else Arena(size_wh)
        self.arena.check_frame_size(size_wh, "this one")
        super().__init__(parent)
        self.setWindowTitle("eyecontact: scale and zones")
        self._path = path
        self._undo_stack: list[Arena] = []
        self._vertices: list[Point] = []  # of the unfinished scale line or zone
        self._is_scale_mode = self.arena.scale is None
        self.dialog: FormDialog | None = None
        self.canvas = Canvas()
        self.hint_label = theme.create_label(role="title")
        self.canvas.show_image(image)
        self.canvas.clicked.connect(self._add_vertex)
        self.canvas.handle_moved.connect(self._move_vertex)
        self._create_layout()
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.resize(*_WINDOW_SIZE_WH)
        self._refresh_view()

    def _create_layout(self) -> None:
        actions = (
            ("Scale", "S", self._start_scale),
            ("Zone", "Z", self._start_zone),
            ("Undo", "Ctrl+Z", self._undo_edit),
            ("Close", "Q", self.close),
        )
        buttons = [theme.create_button(f"{caption} ({key})", action) for caption, key, action in actions]
        theme.bind_shortcuts(self, {key: action for _, key, action in actions})
        theme.bind_shortcuts(
            self, {"Return": self._prompt_zone_name, "Enter": self._prompt_zone_name, "Del": self._prompt_zone_removal}
        )
        page = QWidget()
        self.setCentralWidget(page)
        layout = QVBoxLayout(page)
        layout.addLayout(create_row(self.hint_label, None, *buttons))
        layout.addWidget(self.canvas, 1)
        layout.addWidget(theme.create_label(_HELP_TEXT, "caption"))

    def _start_scale(self) -> None:
        self._is_scale_mode = True
        self._vertices = []
        self._refresh_view()

    def _start_zone(self) -> None:
        self._is_scale_mode = False
        self._vertices = []
        self._refresh_view()

    def _add_vertex(self, position: Point, handle_name: str | None) -> None:
        self._vertices.append(position)
        if self._is_scale_mode:
            self._vertices = self._vertices[-2:]
        self._refresh_view()
        if self._is_scale_mode and len(self._vertices) == 2:
            fields = {"Length": create_text_field(placeholder="40"), "Unit": create_text_field("cm")}
            self.dialog = FormDialog(self, "How long is that line?", fields, self._set_scale)
            self.dialog.rejected.connect(self._start_scale)

    def _move_vertex(self, handle_name: str, position: Point) -> None:
        self._vertices[int(handle_name)] = position
        self._refresh_view()

    def _set_scale(self, length_text: str, unit: str) -> None:
        endpoints = (self._vertices[0], self._vertices[1])
        scale = Scale(endpoints, parse_number(length_text.strip(), "the length"), parse_name(unit))
        self._commit_arena(dataclasses.replace(self.arena, scale=scale))

    def _prompt_zone_name(self) -> None:
        if len(self._vertices) >= MIN_ZONE_VERTEX_COUNT:
            fields = {"Name": create_text_field(placeholder="center")}
            self.dialog = FormDialog(self, "Name the zone", fields, self._add_zone)

    def _add_zone(self, typed_name: str) -> None:
        name = parse_name(typed_name)
        if name in self.arena.zones:
            raise ValueError("Another zone has that name.")
        self._commit_arena(dataclasses.replace(self.arena, zones=self.arena.zones | {name: tuple(self._vertices)}))

    def _prompt_zone_removal(self) -> None:
        fields = {"Zone": create_choice_field(list(self.arena.zones))}
        self.dialog = FormDialog(self, "Remove a zone", fields, self._remove_zone)

    def _remove_zone(self, removed_name: str) -> None:
        zones = {name: vertices for name, vertices in self.arena.zones.items() if name != removed_name}
        self._commit_arena(dataclasses.replace(self.arena, zones=zones))

    def _commit_arena(self, arena: Arena) -> None:
        save_arena(arena, self._path)
        self._undo_stack.append(self.arena)
        self.arena = arena
        self._start_zone()

    def _undo_edit(self) -> None:
        if self._vertices:
            self._vertices.pop()
        elif self._undo_stack:
            save_arena(self._undo_stack[-1], self._path)
            self.arena = self._undo_stack.pop()
        self._refresh_view()

    def _refresh_view(self) -> None:
        scale = self.arena.scale
        zones = self.arena.zones
        self.hint_label.setText(
            "Click both ends of a known length" if self._is_scale_mode else "Click a zone's corners, then Enter"
        )
        handles = [Handle(str(index), vertex, theme.ALERT) for index, vertex in enumerate(self._vertices)]
        self.canvas.show_handles(handles)
        self.canvas.show_paths(theme.ALERT, [np.reshape(self._vertices, (-1, 2))])
        self.canvas.show_paths(theme.SECONDARY, [np.array(scale.endpoints)] if scale else [])
        self.canvas.show_paths(theme.ACCENT, [np.array([*vertices, vertices[0]]) for vertices in zones.values()])
        anchors = [(name, vertices[0]) for name, vertices in zones.items()]
        if scale:
            anchors.append((f"{scale.length:g} {scale.unit}", scale.endpoints[0]))
        self.canvas.show_labels([(text, (x, y, x, y)) for text, (x, y) in anchors])
