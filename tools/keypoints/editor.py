"""Edit labels and the skeleton, with autosave, undo and redo."""

from collections.abc import Mapping
from typing import NamedTuple

from ...realtime.frames import Point
from ...realtime.keypoints.skeleton import Skeleton
from .project import KeypointLabel, Project, ProjectFrame
from .project_store import save_project


class _Snapshot(NamedTuple):
    frame: ProjectFrame
    labels: dict[str, KeypointLabel]
    proposals: dict[str, Point]

    def restore_frame(self) -> None:
        self.frame.labels = self.labels
        self.frame.proposals = self.proposals


class LabelEditor:
    """Saves the project after each change. If saving fails, the change is rolled back and the error is raised."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._undo_stack: list[_Snapshot] = []
        self._redo_stack: list[_Snapshot] = []

    def set_labels(self, frame: ProjectFrame, labels: Mapping[str, KeypointLabel]) -> None:
        """Add `labels` to `frame`, replacing its labels of the same keypoints."""
        merged_labels = frame.labels | dict(labels)
        if merged_labels != frame.labels:
            self._undo_stack.append(self._apply_snapshot(_Snapshot(frame, merged_labels, frame.proposals)))
            self._redo_stack.clear()

    def set_skeleton(self, skeleton: Skeleton) -> None:
        """Apply `Project.set_skeleton`. If a keypoint is renamed or removed, the undo history is cleared."""
        previous_skeleton = self.project.skeleton
        snapshots = [_Snapshot(frame, frame.labels, frame.proposals) for frame in self.project.frames]
        try:
            self.project.set_skeleton(skeleton)
            save_project(self.project)
        except BaseException:
            self.project.skeleton = previous_skeleton
            for snapshot in snapshots:
                snapshot.restore_frame()
            raise
        # The history has the previous names, so an undo would delete the label of a renamed keypoint.
        if not set(previous_skeleton.points) <= set(skeleton.points):
            self._undo_stack.clear()
            self._redo_stack.clear()

    def undo_edit(self) -> ProjectFrame | None:
        """Revert the last edit and return its frame, or return None if there is no edit."""
        return self._restore_snapshot(self._undo_stack, self._redo_stack)

    def redo_edit(self) -> ProjectFrame | None:
        """Repeat the last reverted edit and return its frame, or return None if there is no such edit."""
        return self._restore_snapshot(self._redo_stack, self._undo_stack)

    def _restore_snapshot(self, source_stack: list[_Snapshot], target_stack: list[_Snapshot]) -> ProjectFrame | None:
        if not source_stack:
            return None
        target_stack.append(self._apply_snapshot(source_stack[-1]))  # Pop only after the save has succeeded.
        return source_stack.pop().frame

    def _apply_snapshot(self, snapshot: _Snapshot) -> _Snapshot:
        """Apply and save `snapshot`, and return the state that it replaces."""
        frame = snapshot.frame
        previous = _Snapshot(frame, frame.labels, frame.proposals)
        frame.labels = snapshot.labels
        frame.set_proposals(snapshot.proposals | previous.proposals)
        try:
            save_project(self.project)
        except BaseException:
            previous.restore_frame()
            raise
        return previous
