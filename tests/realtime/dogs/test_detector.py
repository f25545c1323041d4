from eyecontact.realtime.dogs.detector import MAX_SIZE_FRACTIONS, generate_tiles
from hypothesis import given
from hypothesis import strategies as st


@given(st.integers(801, 8000), st.integers(1, 8000), st.floats(0, 1), st.floats(0, 1))
def test_tiles_contain_every_small_head(width, height, x_fraction, y_fraction):
    head_size_px = min(max(width, height) / 22, width, height)  # too small for the full-frame pass
    x = x_fraction * (width - head_size_px)
    y = y_fraction * (height - head_size_px)
    tiles = generate_tiles(width, height)
    max_offset_px = tiles[0].size_px - head_size_px + 1
    assert len(tiles) <= 9
    assert head_size_px < MAX_SIZE_FRACTIONS["head"] * tiles[0].size_px
    assert any(0 <= x - tile.left <= max_offset_px and 0 <= y - tile.top <= max_offset_px for tile in tiles)
