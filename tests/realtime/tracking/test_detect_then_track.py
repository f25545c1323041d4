from typing import override

import numpy as np
from eyecontact.realtime import Frame
from eyecontact.realtime.tracking.detect_then_track import DetectThenTrack


class PixelTracker(DetectThenTrack):
    """A tracker whose tracks are the columns of the nonzero pixels in a one-row image."""

    def __init__(self):
        super().__init__(detection_interval_s=1, max_track_count=3)

    @override
    def _process_frame(self, frame):
        self._update_tracks(frame, frame.grey[0])
        return self._tracks

    @override
    def _follow_track(self, image, track):
        return track if image[track] else None

    @override
    def _detect_new_tracks(self, image):
        for column in np.flatnonzero(image).tolist():
            self._add_track(column)

    @override
    def _is_duplicate(self, track, other):
        return abs(track - other) <= 1


def track_columns(*frames):
    """Return the tracks for each (timestamp, nonzero columns) of `frames`."""
    tracker = PixelTracker()
    tracks_by_frame = []
    for index, (time_s, columns) in enumerate(frames):
        image = np.zeros((1, 10, 3), np.uint8)
        image[0, columns] = 255
        tracks_by_frame.append(tracker(Frame.from_bgr("test", index, time_s, image)))
    return tracks_by_frame


def test_tracker_detects_new_object_only_on_schedule():
    assert track_columns((0, [5]), (0.5, [2, 5]), (1, [2, 5])) == [[5], [5], [5, 2]]


def test_tracker_detects_at_once_when_track_is_lost():
    assert track_columns((0, [5]), (0.1, [8])) == [[5], [8]]


def test_tracker_prefers_existing_track_to_duplicate():
    assert track_columns((0, [5]), (1, [4, 5, 6])) == [[5], [5]]


def test_tracker_limits_track_count():
    assert track_columns((0, [0, 2, 4, 6, 8])) == [[0, 2, 4]]


def test_tracker_resets_before_each_still_image():
    assert track_columns((None, [5]), (None, [2, 5])) == [[5], [2, 5]]
