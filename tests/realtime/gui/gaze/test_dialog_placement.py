from eyecontact.realtime.gui.gaze.dialog_placement import compute_dialog_offset

DIALOG_WH = (560, 150)
GRID_XY = [(x, y) for x in range(50, 800, 100) for y in range(50, 600, 100)]
PRIORITY_INDICES = [index for index, (x, y) in enumerate(GRID_XY) if x < 600 and y > 200]


def test_dialog_offset_avoids_priority_targets_in_dense_grid():
    x, y = compute_dialog_offset(DIALOG_WH, (800, 600), GRID_XY, PRIORITY_INDICES, 20)
    assert abs(x) <= 120
    assert -225 <= y <= -145


def test_dialog_offset_is_zero_without_targets():
    assert compute_dialog_offset(DIALOG_WH, (800, 600), [], [], 20) == (0, 0)


def test_dialog_offset_is_zero_if_dialog_exceeds_area():
    assert compute_dialog_offset(DIALOG_WH, (400, 100), GRID_XY, PRIORITY_INDICES, 20) == (0, 0)
