from eyecontact.realtime.tracking.refinement import refine_until_converged


def refine_by_halving(start, **limits):
    """Return the region of the last prediction. Convergence is a step of less than 1."""
    return refine_until_converged(lambda region: (region, region / 2), start, lambda a, b: a - b < 1, **limits)


def test_refinement_stops_at_convergence():
    assert refine_by_halving(8, max_iterations=10) == 1


def test_refinement_stops_at_max_iterations():
    assert refine_by_halving(8, max_iterations=2) == 4


def test_refinement_runs_min_iterations():
    assert refine_by_halving(1, max_iterations=10, min_iterations=3) == 0.25


def test_refinement_stops_when_there_is_no_next_region():
    regions = []

    def predict_failure(region):
        regions.append(region)
        return "failure", None

    assert refine_until_converged(predict_failure, 8, lambda a, b: False, 5, min_iterations=3) == "failure"
    assert regions == [8]
