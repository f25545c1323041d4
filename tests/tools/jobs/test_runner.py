from dataclasses import dataclass

import pytest
from eyecontact.tools.jobs.runner import run_jobs, skip_completed_jobs
from hypothesis import given
from hypothesis import strategies as st


@dataclass
class FakeJob:
    name: str
    is_complete: bool = False
    fails: bool = False
    run_count: int = 0

    def run(self):
        self.run_count += 1
        return f"{self.name} failed" if self.fails else None


@given(st.lists(st.tuples(st.booleans(), st.booleans())))
def test_run_jobs_runs_each_pending_job_once_despite_failures(states):
    jobs = [FakeJob(str(index), is_complete, fails) for index, (is_complete, fails) in enumerate(states)]
    progress_calls = []
    plan = skip_completed_jobs(jobs)
    failures = run_jobs(plan.pending, on_progress=lambda: progress_calls.append(None))
    assert [job.run_count for job in jobs] == [int(not job.is_complete) for job in jobs]
    assert failures == [f"{job.name} failed" for job in jobs if job.fails and not job.is_complete]
    assert len(progress_calls) + plan.completed_count == len(jobs)


def test_run_jobs_starts_no_executor_without_jobs():
    assert run_jobs([], lambda jobs: pytest.fail("The executor was started.")) == []


def test_run_jobs_closes_executor_on_keyboard_interrupt():
    events = []

    def execute_jobs(jobs):
        try:
            yield from (job.run() for job in jobs)
        finally:
            events.append("closed")

    def raise_interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_jobs([FakeJob("a"), FakeJob("b")], execute_jobs, raise_interrupt)
    assert events == ["closed"]
