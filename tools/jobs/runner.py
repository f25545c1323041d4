"""Run independent jobs: skip those that are complete, and continue past those that fail."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol


class Job(Protocol):
    """The processing of one input."""

    @property
    def name(self) -> str:
        """The name of the input, for error messages."""
        ...

    @property
    def is_complete(self) -> bool:
        """Whether an earlier run has already written the job's output."""
        ...

    def run(self) -> str | None:
        """Write the output, and return None, or an error message that names the input."""
        ...


# Runs the jobs in any order, and yields the return value of each `Job.run` as it ends.
type Executor = Callable[[Sequence[Job]], Generator[str | None]]


@dataclass(frozen=True)
class BatchPlan[J: Job]:
    """The jobs that remain to be run, and the number that earlier runs completed."""

    pending: list[J]
    completed_count: int


def skip_completed_jobs[J: Job](jobs: Sequence[J]) -> BatchPlan[J]:
    """Return a plan to run those of `jobs` that are not complete."""
    pending = [job for job in jobs if not job.is_complete]
    return BatchPlan(pending, len(jobs) - len(pending))


def execute_sequentially(jobs: Sequence[Job]) -> Generator[str | None]:
    """Run `jobs` in order on the calling thread. This is an `Executor`."""
    for job in jobs:
        yield job.run()


def run_jobs(
    jobs: Sequence[Job], executor: Executor = execute_sequentially, on_progress: Callable[[], object] = lambda: None
) -> list[str]:
    """Run `jobs` on `executor`, call `on_progress` after each, and return the messages of those that failed."""
    if not jobs:
        return []
    failures = []
    with closing(executor(jobs)) as outcomes:
        for failure in outcomes:
            if failure:
                failures.append(failure)
            on_progress()
    return failures
