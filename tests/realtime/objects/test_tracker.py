import numpy as np
import pytest
from eyecontact.realtime import Frame, detect
from eyecontact.realtime.objects.tracker import ObjectTrackerFactory
from support.media import InMemoryVideo
from support.synthetic_detections import make_tile, render_tiles

BLUE_TILES = [make_tile("blue", 100 + 9 * index, 80, 45, 45) for index in range(20)]
RED_TILE = make_tile("red", 560, 440, 60, 60)


def track_tiles(model):
    """Track a moving blue tile. A distant red tile appears in frame 10."""
    scenes = [[tile] for tile in BLUE_TILES[:10]] + [[tile, RED_TILE] for tile in BLUE_TILES[10:]]
    return list(detect("objects", InMemoryVideo([render_tiles(tiles, (640, 512)) for tiles in scenes]), model=model))


def get_blue_objects(results):
    return [next(detection for detection in result.objects if detection.label == "blue") for result in results]


def compute_mean_error_px(results):
    boxes = np.array([detection.box for detection in get_blue_objects(results[:10])])
    return abs(boxes - [tile.pixel_center_coordinates[0] for tile in BLUE_TILES[:10]]).mean()


@pytest.mark.parametrize("zoom", [1, 2.5])
def test_tracker_keeps_identity_of_moving_object(create_tile_model, zoom):
    assert {detection.identity for detection in get_blue_objects(track_tiles(create_tile_model(zoom=zoom)))} == {0}


def test_tracker_localizes_better_in_roi(create_tile_model):
    full_frame_error_px = compute_mean_error_px(track_tiles(create_tile_model(zoom=1)))
    roi_error_px = compute_mean_error_px(track_tiles(create_tile_model(zoom=2.5)))
    assert roi_error_px < 0.6 * full_frame_error_px


def test_tracker_detects_new_object_outside_roi(create_tile_model):
    object_counts = [len(result.objects) for result in track_tiles(create_tile_model(zoom=2.5))]
    assert object_counts[:10] == [1] * 10
    assert object_counts[16:] == [2] * 4


def test_tracker_restarts_identities_in_each_still_image(create_tile_model):
    with ObjectTrackerFactory(create_tile_model())() as tracker:
        for index, label in enumerate(("blue", "red")):
            result = tracker(Frame.from_bgr("test", index, None, render_tiles([make_tile(label, 20, 30)])))
            assert [detection.identity for detection in result.objects] == [0]


def test_tracker_applies_min_score_changed_while_running(create_tile_model):
    image = render_tiles([make_tile("blue", 20, 30)])  # its score is 0.88
    factory = ObjectTrackerFactory(create_tile_model())
    with factory() as tracker:
        assert tracker(Frame.from_bgr("test", 0, 0, image)).objects
        factory.min_score = 0.95
        assert not tracker(Frame.from_bgr("test", 1, 0.03, image)).objects
