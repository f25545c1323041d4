"""The capture, inference and output threads. No other module of this package starts a thread.

source ──frames──► frame processor ──results──► the caller's loop, or the output thread
"""

import atexit
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from typing import Self

from ..engines.build_progress import BuildCanceledError, BuildProgress
from .errors import SourceError
from .frames import Frame, Result
from .processor import ProcessorFactory
from .sources import Source

log = logging.getLogger(__name__)
MAX_QUEUE_LENGTH = 8
MAX_QUEUED_PIXEL_COUNT = 20_000_000  # shortens the queue for large frames
CAPTURE_JOIN_TIMEOUT_S = 2  # a camera's driver can block for much longer than a user would wait to quit
POLL_INTERVAL_S = 0.25  # on Windows, Ctrl-C does not interrupt a wait without a timeout
# Waking the consumer costs the producer a switch of the interpreter lock, so a file's items are signaled in batches.
_BATCH_INTERVAL_S = 0.01


class _Channel[T]:
    """A bounded queue from one producer thread to one consumer thread.

    If `source` is given, iteration raises SourceError once no item has arrived for its `stall_timeout_s`.
    """

    def __init__(self, source: Source | None = None) -> None:
        self._source = source
        self._items: deque[T] = deque()
        self._condition = threading.Condition(threading.Lock())
        self._is_closed = False
        self._capacity = MAX_QUEUE_LENGTH
        self._last_notification_s = 0.0
        self.dropped_count = 0

    def put_item(self, item: T, frame: Frame, *, replace: bool) -> bool:
        """Enqueue `item`, which belongs to `frame`, and return False if the channel is closed.

        With `replace`, the queued items are dropped. Without it, the call blocks while the queue is full.
        """
        with self._condition:
            self._capacity = min(MAX_QUEUE_LENGTH, 1 + MAX_QUEUED_PIXEL_COUNT // frame.grey.size)
            if replace:
                self.dropped_count += len(self._items)
                self._items.clear()
            while len(self._items) >= self._capacity and not self._is_closed:
                self._condition.wait()
            if self._is_closed:
                return False
            self._items.append(item)
            now_s = time.perf_counter()
            is_half_full = len(self._items) > self._capacity // 2
            if frame.is_live or is_half_full or now_s - self._last_notification_s > _BATCH_INTERVAL_S:
                self._last_notification_s = now_s
                self._condition.notify_all()
            return True

    def close(self) -> None:
        """Reject further items. The queued ones can still be read."""
        with self._condition:
            self._is_closed = True
            self._condition.notify_all()

    def __iter__(self) -> Iterator[T]:
        while True:
            with self._condition:
                self._wait_for_item()
                if not self._items:
                    return
                item = self._items.popleft()
                if len(self._items) == self._capacity // 2:  # cheaper than waking the producer for each free slot
                    self._condition.notify_all()
            yield item

    def _wait_for_item(self) -> None:
        """Block until there is an item or the channel is closed. The caller holds the lock."""
        poll_count = 0  # not a clock, which would expire while a laptop is suspended
        while not self._items and not self._is_closed:
            poll_count += 1
            if self._source and poll_count * POLL_INTERVAL_S > self._source.stall_timeout_s:
                raise SourceError(f"{self._source.name} has stalled. Check its connection and start again.")
            self._condition.wait(POLL_INTERVAL_S)


class Pipeline[R: Result]:
    """A frame processor that runs over a source, with capture and inference on separate threads.

    Use it as a context manager, and iterate over it for the results. A live source's frames are dropped when inference
    falls behind. Nothing from a file is ever dropped.

    Args:
        source: The source of the frames.
        processor_factory: Returns a context manager that yields a `frame -> result` callable. It is called, entered and
            exited on the inference thread, so engines are opened and closed there.
        keep_all: If False, a live source's results are also dropped when the consumer falls behind.

    Attributes:
        source: The source of the frames.
        build_monitor: The progress of a TensorRT engine build, while the processor is being opened.
    """

    def __init__(self, source: Source, processor_factory: ProcessorFactory[R], *, keep_all: bool = False) -> None:
        self.source = source
        self._processor_factory = processor_factory
        self._keep_all = keep_all
        self._frames = _Channel[Frame](source)
        self._results = _Channel[R]()
        self._stop_event = threading.Event()
        self._processor_ready = threading.Event()
        self._inference_finished = threading.Event()
        self.build_monitor = BuildProgress(self._stop_event)
        self._threads: dict[str, threading.Thread] = {}
        self._error: BaseException | None = None

    @property
    def dropped_count(self) -> int:
        """The number of frames and results dropped so far."""
        return self._frames.dropped_count + self._results.dropped_count

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[R]:
        """Yield each result once. An error of the source or the processor is raised after the results before it."""
        yield from self._results
        if self._error:
            raise self._error

    def start(self) -> None:
        """Start the capture and inference threads, as entering the context manager does."""
        atexit.register(self.close)  # the interpreter aborts if it exits while a thread is running a network
        self._start_thread("inference", self._run_inference)
        self._start_thread("capture", self._run_capture)

    def start_output_thread(
        self, on_result: Callable[[R], None], on_end: Callable[[BaseException | None], None]
    ) -> None:
        """Consume the results on a third thread, for a caller that runs an event loop.

        Args:
            on_result: Called with each result. If it raises, the pipeline stops.
            on_end: Called once, with the error that stopped the pipeline, or None.
        """

        def run_output() -> None:
            try:
                for result in self:
                    on_result(result)
            except BaseException as error:
                self._request_stop()
                on_end(error)
            else:
                on_end(None)

        self._start_thread("output", run_output)

    def close(self) -> None:
        """Stop the threads, and wait until the processor is closed and the source is released."""
        atexit.unregister(self.close)
        self._request_stop()
        if self.build_monitor.message:
            log.info("Stopping the build.")
        while "inference" in self._threads and not self._inference_finished.is_set():
            with suppress(KeyboardInterrupt):  # a second Ctrl-C must not end the process while TensorRT is running
                self._inference_finished.wait()
        for name, thread in self._threads.items():
            thread.join(CAPTURE_JOIN_TIMEOUT_S if name == "capture" else None)

    def _request_stop(self) -> None:
        self._stop_event.set()
        self._frames.close()
        self._results.close()

    def _start_thread(self, name: str, target: Callable[[], None]) -> None:
        self._threads[name] = threading.Thread(target=target, name=f"eyecontact {name}", daemon=True)
        self._threads[name].start()

    def _run_capture(self) -> None:
        try:
            with closing(self.source.frames(self._stop_event)) as frames:
                for frame in frames:
                    if frame.is_live and not self._processor_ready.is_set() and not self._stop_event.is_set():
                        continue  # the models are still loading, so this does not count as a drop
                    if not self._frames.put_item(frame, frame, replace=frame.is_live):
                        break
        except BaseException as error:
            self._error = self._error or error
        finally:
            self._frames.close()

    def _run_inference(self) -> None:
        try:
            with self.build_monitor.make_current(), self._processor_factory() as processor:
                self._processor_ready.set()
                for frame in self._frames:
                    replace = frame.is_live and not self._keep_all
                    if not self._results.put_item(processor(frame), frame, replace=replace):
                        break
        except BuildCanceledError:
            pass
        except BaseException as error:
            self._error = error
        finally:
            self._request_stop()
            self._inference_finished.set()


def run_pipeline[R: Result](source: Source, processor_factory: ProcessorFactory[R], *, keep_all: bool) -> Generator[R]:
    """Yield the results of a `Pipeline`, which starts at the first `next` and stops when the generator is closed."""
    with Pipeline(source, processor_factory, keep_all=keep_all) as pipeline:
        yield from pipeline
