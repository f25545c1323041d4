import pytest
from eyecontact.calibration.evaluation.optimizer_comparison import compare_optimizers
from eyecontact.calibration.profile_fitting import refit_profile
from support.calibration_samples import select_pattern_dots
from support.gaze import SCREEN


@pytest.fixture(scope="module")
def benchmarks(profile):
    return compare_optimizers(profile.dots, SCREEN)


def test_compare_optimizers_holds_out_all_other_targets(benchmarks):
    actual = [(benchmark.target_count, benchmark.optimizer_name, benchmark.held_out_count) for benchmark in benchmarks]
    assert actual == [(count, name, 13 - count) for count in (4, 9) for name in ("lm", "br", "scg")]


def test_compare_optimizers_reports_same_error_as_refitted_profile(benchmarks, profile):
    assert benchmarks[5].held_out_error_px == pytest.approx(refit_profile(profile, "scg").quality.error_px)


def test_levenberg_marquardt_matches_conjugate_gradient_in_fewer_epochs(benchmarks):
    levenberg_marquardt, _, conjugate_gradient = benchmarks[3:]
    assert levenberg_marquardt.held_out_error_px == pytest.approx(conjugate_gradient.held_out_error_px, abs=0.1)
    assert levenberg_marquardt.epoch_count < conjugate_gradient.epoch_count


def test_compare_optimizers_cross_validates_without_other_targets(profile):
    benchmarks = compare_optimizers(select_pattern_dots(profile, 4), SCREEN)
    assert [(benchmark.target_count, benchmark.is_cross_validated) for benchmark in benchmarks] == [(4, True)] * 3
