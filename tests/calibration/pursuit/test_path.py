import numpy as np
import pytest
from eyecontact.calibration import Screen, calibration_targets, validation_targets
from eyecontact.calibration.pursuit.path import PURSUIT_DURATION_S, PursuitPath
from support.gaze import SCREEN, SCREEN_CENTER_PX

TIMES_S = np.arange(0, PURSUIT_DURATION_S, 1 / 30)


def sample_path(times_s, screen):
    path = PursuitPath(screen)
    return np.array([path.get_position(time_s) for time_s in times_s])


def test_path_starts_and_ends_at_rest_in_center():
    times_s = [-1, 0, 0.05, PURSUIT_DURATION_S - 0.05, np.inf]
    assert sample_path(times_s, SCREEN).tolist() == [list(SCREEN_CENTER_PX)] * 5


def test_path_stays_below_10_degrees_per_second_on_laptop():
    positions_mm = sample_path(TIMES_S, SCREEN) / SCREEN.size_px * SCREEN.size_mm
    speeds_deg_s = np.degrees(np.linalg.norm(np.diff(positions_mm, axis=0), axis=1) / 500) * 30
    assert speeds_deg_s.max() < 10
    assert abs(np.diff(speeds_deg_s)).max() < 1


@pytest.mark.parametrize("size_px", [(1366, 768), (3440, 1440), (1080, 1920)])
def test_path_covers_edges_and_corners_but_not_validation_targets(size_px):
    screen = Screen(size_px)
    positions = sample_path(TIMES_S, screen) / size_px

    def compute_distances(targets_px):
        return np.linalg.norm(positions - np.divide(targets_px, size_px)[:, None], axis=2).min(axis=1)

    assert abs(positions - 0.5).max() < 0.46
    assert compute_distances(calibration_targets(9, screen)).max() < 0.03
    assert compute_distances(validation_targets(screen)).min() > 0.15
