"""Critical sections that Ctrl-C and SIGTERM do not interrupt."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def defer_interrupts() -> Iterator[None]:
    """Run the block to its end, and then handle the first SIGINT or SIGTERM that arrived during it.

    Python handles signals only on the main thread, so this has no effect on other threads.
    """
    received_signals: list[int] = []
    try:
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                for signal_number in (signal.SIGINT, signal.SIGTERM):
                    handler = signal.getsignal(signal_number)
                    if handler is not None:  # a handler that was installed outside Python cannot be restored
                        stack.callback(signal.signal, signal_number, handler)
                        signal.signal(signal_number, lambda number, _: received_signals.append(number))
            yield
    finally:
        if received_signals:
            signal.raise_signal(received_signals[0])
