"""A modal form dialog, and the fields of the forms for keypoints, frame selection and training."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import override

from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QGridLayout, QLineEdit, QSpinBox, QWidget

from ....engines.common.parameters import replace_parameters_with_flags
from ....realtime.gui import theme
from ....realtime.gui.live_page import create_row
from ....realtime.keypoints.skeleton import Skeleton
from ...training.keypoints.config import ARCHITECTURES, AUGMENTATIONS, LOSSES, KeypointTrainingConfig
from ..frame_selection import SELECTION_METHODS
from ..skeleton_text import format_pairs
from .error_handling import catch_user_errors

_MIN_TEXT_FIELD_WIDTH_PX = 420
_MAX_COUNT = 10_000

type Field = QComboBox | QLineEdit | QSpinBox


def create_text_field(value: str = "", placeholder: str = "") -> QLineEdit:
    """Return a field that holds `value`, and shows `placeholder` while it is empty."""
    field = QLineEdit(value, placeholderText=placeholder)
    field.setMinimumWidth(_MIN_TEXT_FIELD_WIDTH_PX)
    return field


def create_choice_field(choices: Sequence[str], *, editable: bool = False) -> QComboBox:
    """Return a combo box of `choices`."""
    field = theme.ComboBox(editable=editable)
    field.addItems(choices)
    return field


def _create_count_field(value: int) -> QSpinBox:
    return QSpinBox(minimum=1, maximum=_MAX_COUNT, value=value)


def _get_field_value(field: Field) -> str | int:
    if isinstance(field, QComboBox):
        return field.currentText()
    if isinstance(field, QSpinBox):
        return field.value()
    return field.text()


class FormDialog(QDialog):
    """A form that opens when it is created, and passes the values of `fields` to `on_submit` in order.

    If `on_submit` raises an expected error, the form shows the message and stays open.
    """

    def __init__(
        self, parent: QWidget, title: str, fields: Mapping[str, Field], on_submit: Callable[..., object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.fields = fields
        self._on_submit = on_submit
        self.error_label = theme.create_label(role="notice", wrap=True)
        layout = QGridLayout(self)
        ok_button = theme.create_button("OK", self.accept, "primary")
        layout.addWidget(theme.create_label(title, "title"), 0, 0, 1, 2)
        for row, (caption, field) in enumerate(fields.items(), start=1):
            layout.addWidget(theme.create_label(caption), row, 0)
            layout.addWidget(field, row, 1)
        layout.addWidget(self.error_label, len(fields) + 1, 0, 1, 2)
        button_row = create_row(None, theme.create_button("Cancel", self.reject), ok_button)
        layout.addLayout(button_row, len(fields) + 2, 0, 1, 2)
        ok_button.setDefault(True)
        self.error_label.hide()
        self.open()

    @override
    def accept(self) -> None:
        catch_user_errors(self._submit_values, self._show_error)()

    def _submit_values(self) -> None:
        self.error_label.clear()
        self._on_submit(*map(_get_field_value, self.fields.values()))
        super().accept()

    def _show_error(self, message: str) -> None:
        self.error_label.setText(replace_parameters_with_flags(message))
        self.error_label.show()


def prompt_media_paths(parent: QWidget, *, images: bool) -> list[Path]:
    """Ask for a directory of images, or else for videos. Return no paths if the user cancels."""
    if images:
        directory = QFileDialog.getExistingDirectory(parent, "A folder of images")
        return [Path(directory)] if directory else []
    return list(map(Path, QFileDialog.getOpenFileNames(parent, "Videos")[0]))


def create_skeleton_fields(skeleton: Skeleton | None = None) -> dict[str, Field]:
    """Return the fields for the keypoint names, the edges and the symmetric pairs, filled from `skeleton`."""
    points = ", ".join(skeleton.points) if skeleton else ""
    edges = format_pairs(skeleton.edges) if skeleton else ""
    pairs = format_pairs(skeleton.pairs) if skeleton else ""
    return {
        "Points": create_text_field(points, "snout, left_ear, right_ear, tail"),
        "Lines between them": create_text_field(edges, "snout:tail, left_ear:right_ear"),
        "Left and right pairs": create_text_field(pairs, "by their names"),
    }


def create_frame_selection_fields(frame_count: int) -> dict[str, Field]:
    """Return the fields for the number of frames to select and the selection method."""
    return {
        "Frames to label": _create_count_field(frame_count),
        "Picked by": create_choice_field(list(SELECTION_METHODS)),
    }


def open_training_dialog(
    parent: QWidget, model_directories: Sequence[Path], on_submit: Callable[[KeypointTrainingConfig], object]
) -> FormDialog:
    """Open the form that configures a training, which may start from one of `model_directories` (oldest first)."""
    defaults = KeypointTrainingConfig()
    directories_by_name = {directory.name: directory for directory in reversed(model_directories)}
    start_field = create_choice_field([*directories_by_name, "afresh"])
    backbone_field = create_text_field(defaults.backbone)

    def submit_config(minutes: int, start_name: str, architecture: str, backbone: str, loss: str, augment: str) -> None:
        config = KeypointTrainingConfig(
            minutes=minutes,
            start_from=directories_by_name.get(start_name),
            architecture=architecture,
            backbone=backbone.strip(),
            loss=loss,
            augment=augment,
        )
        on_submit(config)

    def update_backbone_field() -> None:
        """An earlier model determines the backbone. The architecture stays editable, since a custom one is retyped."""
        backbone_field.setEnabled(start_field.currentText() not in directories_by_name)

    start_field.currentIndexChanged.connect(update_backbone_field)
    update_backbone_field()
    fields = {
        "Minutes": _create_count_field(round(defaults.minutes)),
        "Start from": start_field,
        "Network, or FILE.py:FUNCTION": create_choice_field(ARCHITECTURES, editable=True),
        "Backbone": backbone_field,
        "Loss": create_choice_field(LOSSES),
        "Augmentation": create_choice_field(AUGMENTATIONS),
    }
    return FormDialog(parent, "Train", fields, submit_config)
