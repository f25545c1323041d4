import numpy as np
from eyecontact.realtime.detection.tiling import TileGrid
from hypothesis import given
from hypothesis import strategies as st


@given(st.integers(100, 3000), st.integers(40, 99), st.floats(0, 0.5))
def test_tile_grid_covers_image_with_minimum_overlap(width, tile_size_px, overlap):
    grid = TileGrid((width, tile_size_px), (tile_size_px, tile_size_px), overlap)
    centers_x = np.array(grid.centers)[:, 0]
    assert (grid.origins[0], grid.origins[-1]) == ((0, 0), (width - tile_size_px, 0))
    assert np.diff(centers_x).max() <= (1 - overlap) * tile_size_px + 1e-6


def test_tile_grid_centers_single_tile():
    grid = TileGrid((60, 40), (100, 100), 0.25)
    assert grid.centers == [(29.5, 19.5)]
    assert grid.origins == [(0, 0)]


def test_tile_grid_tolerance_avoids_nearly_identical_tile():
    assert len(TileGrid((1001, 100), (1000, 100), 0.25).centers) == 2
    assert len(TileGrid((1001, 100), (1000, 100), 0.25, count_tolerance=0.01).centers) == 1


def test_find_tile_index_returns_nearest_tile():
    grid = TileGrid((250, 175), (100, 100), 0.25)
    indices = [grid.find_tile_index(np.array([x - 9, y - 9, x + 9, y + 9]), 5) for x, y in grid.centers]
    assert indices == list(range(6))


def test_find_tile_index_rejects_box_at_inner_edge_only():
    grid = TileGrid((175, 100), (100, 100), 0.25)
    assert grid.find_tile_index(np.array([-3, -3, 90, 103]), 5) == 0
    assert grid.find_tile_index(np.array([20, 20, 97, 60]), 5) is None
