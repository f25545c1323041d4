"""The registry of kinds for `detect`, `watch`, `batch` and `bench`. Each module of this package is one kind.

A module defines `prepare(engine, min_score, **options)`, which validates the options and returns a `ProcessorFactory`.
It may also define `OUTPUT_FORMAT`, which defaults to `JSON_LINES`, and `USES_MIN_SCORE`, which defaults to True.

`--help` lists the kinds, so this module imports only the standard library, and a kind is imported when it is loaded.
"""

import importlib
import inspect
import json
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from ...engines.model import ModelLike
    from ..frames import Result
    from ..processor import ProcessorFactory

type Command = Literal["detect", "watch", "batch", "bench"]

# Gaze has its own command and function, `track`. Eyes and dogs have their own windows.
_EXCLUDED_KINDS: dict[Command, set[str]] = {"detect": {"gaze"}, "watch": {"gaze", "eyes", "dogs"}}


class OutputFormat(NamedTuple):
    """The file format of a kind's results.

    Attributes:
        suffix: The file name suffix.
        format_result: Returns the line of one result.
        open_writer: Takes the path of a new file and a participant's name or None. Returns a context manager that
            yields a function to write one result.
    """

    suffix: str
    format_result: Callable[[Any], str]
    open_writer: Callable[[Path, str | None], AbstractContextManager[Callable[[Any], object]]]


def _format_json_line(result: Result) -> str:
    return json.dumps(result.to_json()) + "\n"


@contextmanager
def _open_json_lines_writer(path: Path, participant: str | None) -> Iterator[Callable[[Result], object]]:
    with path.open("x", buffering=1) as file:
        yield lambda result: file.write(_format_json_line(result))


JSON_LINES = OutputFormat(".jsonl", _format_json_line, _open_json_lines_writer)


@dataclass(frozen=True)
class Kind:
    """A loaded kind.

    Attributes:
        name: The name of its module.
        prepare: Takes the engine name, the minimum score and the options, and returns a `ProcessorFactory`.
        option_names: The names of the options of `prepare`.
        uses_min_score: Whether the minimum score has an effect.
        output_format: The file format of its results.
    """

    name: str
    prepare: Callable[..., ProcessorFactory[Any]]
    option_names: frozenset[str]
    uses_min_score: bool
    output_format: OutputFormat

    @property
    def requires_model(self) -> bool:
        """Whether it takes the directory of a trained model as `model`."""
        return "model" in self.option_names

    @property
    def requires_profile(self) -> bool:
        """Whether it takes a calibration profile as `profile`."""
        return "profile" in self.option_names

    def select_options(self, **options: Any) -> dict[str, Any]:
        """Return those of `options` that `prepare` takes."""
        return {name: value for name, value in options.items() if name in self.option_names}


def list_kinds(command: Command = "detect") -> tuple[str, ...]:
    """Return the sorted names of the kinds that `command` supports, without importing them."""
    names = {module.name for module in pkgutil.iter_modules(__path__)}
    return tuple(sorted(names - _EXCLUDED_KINDS.get(command, set())))


def load_kind(name: str, command: Command = "batch") -> Kind:
    """Import the kind `name`, or raise ValueError if `command` does not support it. `batch` supports every kind."""
    names = list_kinds(command)
    if name not in names:
        raise ValueError(f"kind must be one of {', '.join(names)}; got {name!r}.")
    module = importlib.import_module(f".{name}", __name__)
    option_names = list(inspect.signature(module.prepare).parameters)[2:]  # after `engine` and `min_score`
    return Kind(
        name=name,
        prepare=module.prepare,
        option_names=frozenset(option_names),
        uses_min_score=getattr(module, "USES_MIN_SCORE", True),
        output_format=getattr(module, "OUTPUT_FORMAT", JSON_LINES),
    )


def find_kinds_with_option(option_name: str) -> tuple[str, ...]:
    """Return the sorted names of the kinds that take `option_name`. This imports every kind."""
    return tuple(name for name in list_kinds("batch") if option_name in load_kind(name).option_names)


def infer_model_kind(model: ModelLike) -> str:
    """Return the name of the kind that runs the trained `model`."""
    from ...engines import Model

    return "keypoints" if Model.from_path(model).load_card().is_keypoint_model else "objects"
