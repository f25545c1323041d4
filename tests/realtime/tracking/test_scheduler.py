from eyecontact.realtime.tracking.scheduler import DetectionScheduler
from hypothesis import given
from hypothesis import strategies as st


@given(st.floats(0, 100_000))
def test_scheduler_runs_at_interval_for_any_clock_origin(origin_s):
    scheduler = DetectionScheduler(0.2)
    assert [index for index in range(20) if scheduler.try_start_run(origin_s + index / 30)] == [0, 6, 12, 18]


def test_scheduler_restarts_interval_after_forced_run():
    scheduler = DetectionScheduler(1)
    scheduler.record_run(0)
    assert scheduler.try_start_run(0.5, force=True)
    assert not scheduler.try_start_run(1.2)
    assert scheduler.try_start_run(1.5)


def test_scheduler_is_due_after_reset():
    scheduler = DetectionScheduler(1)
    scheduler.record_run(0)
    scheduler.reset()
    assert scheduler.try_start_run(0)


def test_scheduler_restarts_interval_when_timestamps_jump_backward():
    scheduler = DetectionScheduler(1)
    scheduler.record_run(5)
    assert [scheduler.try_start_run(time_s) for time_s in (2, 2, 2.5, 3)] == [True, False, False, True]
