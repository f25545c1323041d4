"""Progress bars on standard error."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

DELAY_S = 2  # a shorter task shows no bar
TERMINAL_REFRESH_INTERVAL_S = 0.2
LOG_FILE_REFRESH_INTERVAL_S = 10
# tqdm's default multiprocessing lock starts a resource tracker, which reports a leak if this process is killed.
_LOCK = threading.RLock()


def _create_bar(**options: Any) -> Any:
    from tqdm import tqdm

    tqdm.set_lock(_LOCK)
    interval_s = TERMINAL_REFRESH_INTERVAL_S if sys.stderr.isatty() else LOG_FILE_REFRESH_INTERVAL_S
    return tqdm(delay=DELAY_S, mininterval=interval_s, leave=False, **options)


@contextmanager
def show_progress(
    get_total: Callable[[], int | None] = lambda: None, unit: str = "frames", *, prints_results: bool = False
) -> Iterator[Callable[..., None]]:
    """Yield a callback that advances a bar by one `unit`, and ignores its arguments.

    Args:
        get_total: Returns the expected count, or None while it is unknown, as it is until a video has been opened.
        unit: The plural noun for what is counted.
        prints_results: Whether results go to standard output. On a shared terminal they replace the bar.
    """
    is_hidden = prints_results and sys.stderr.isatty() and sys.stdout.isatty()
    with _create_bar(unit=f" {unit}", disable=is_hidden) as bar:

        def advance_bar(*_: object) -> None:
            bar.total = bar.total or get_total()
            bar.update()

        yield advance_bar


@contextmanager
def show_training_progress(budget_s: float) -> Iterator[Callable[[float, dict[str, float]], None]]:
    """Yield a callback that takes the elapsed seconds and the losses.

    The bar is shown only on a terminal. In a log file, the checkpoint messages show the progress.
    """
    from tqdm.contrib.logging import logging_redirect_tqdm

    bar_format = "{percentage:3.0f}%|{bar}| {desc}"
    with (
        _create_bar(total=budget_s, bar_format=bar_format, disable=not sys.stderr.isatty()) as bar,
        logging_redirect_tqdm(),
    ):

        def update_bar(elapsed_s: float, losses: dict[str, float]) -> None:
            remaining = timedelta(seconds=round(max(0, budget_s - elapsed_s)))
            bar.set_description_str(f"{remaining} left, loss {sum(losses.values()):.2f}", refresh=False)
            bar.update(min(elapsed_s, budget_s) - bar.n)

        yield update_bar
