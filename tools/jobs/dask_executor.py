"""Run jobs in parallel on Dask. Importing this module does not import Dask."""

import logging
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from ...engines.common.errors import MissingDependencyError
from ...realtime.errors import OutputError
from .runner import Job

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger(__name__)
_CONNECT_TIMEOUT_S = 10


@contextmanager
def _open_client(scheduler: str | None, worker_count: int) -> Iterator[Client]:
    try:
        import distributed
    except ImportError as error:
        raise MissingDependencyError('A batch needs Dask, which comes with: pip install "eyecontact[batch]"') from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # It would log every connection.
    with ExitStack() as stack:
        try:
            cluster = scheduler or stack.enter_context(
                distributed.LocalCluster(
                    n_workers=worker_count,
                    threads_per_worker=1,
                    memory_limit=0,
                    host="127.0.0.1",
                    security=True,  # Workers run any code that they receive, so require a newly generated TLS key.
                    dashboard_address="127.0.0.1:0",
                    scheduler_kwargs={"dashboard": False},
                    silence_logs=logging.CRITICAL,
                )
            )
        except (OSError, RuntimeError) as error:
            raise OutputError(f"Dask's workers cannot start ({error}). Check the space for temporary files.") from error
        try:
            client = stack.enter_context(distributed.Client(cluster, timeout=_CONNECT_TIMEOUT_S))
        except (OSError, ValueError) as error:
            raise OutputError(f"No Dask scheduler answers at {scheduler}. Check the address.") from error
        if not client.nthreads():
            log.info("Waiting for the scheduler's first worker.")
        yield client


def _run_on_worker(job: Job) -> str | None:
    import cv2

    cv2.setNumThreads(1)  # There is one worker per core.
    return job.run()


def execute_on_dask(
    jobs: Sequence[Job], *, scheduler: str | None = None, worker_count: int | None = None
) -> Generator[str | None]:
    """Submit the picklable `jobs` in order, and yield each outcome as it arrives. This is an `Executor`.

    `scheduler` is the address of an existing cluster. Without it, a local cluster of `worker_count` processes (by
    default, one per core) runs until the generator is closed. If a worker dies, Dask moves its job to another.
    """
    worker_count = worker_count or min(len(jobs), os.cpu_count() or 1)
    with _open_client(scheduler, worker_count) as client:
        from distributed import as_completed

        jobs_by_future = {client.submit(_run_on_worker, job, pure=False): job for job in jobs}
        for future in as_completed(jobs_by_future):
            try:
                failure = future.result()
            except Exception as error:  # The job has killed several workers, or eyecontact is not installed on them.
                failure = f"{jobs_by_future[future].name}: Dask could not run it ({type(error).__name__})."
            yield failure
