"""Check which engines work, and measure the latency of each shipped model on them."""

from collections.abc import Generator, Iterator, Sequence

from ...engines import EngineError, Model, open_engine
from ...engines.factory import measure_latency_s
from ...engines.tensorrt.bindings import find_gpu, load_tensorrt
from ...engines.tensorrt.cache import get_cache_directory
from . import Finding

_TIMED_RUN_COUNT = 25


def check_engines(requested_engine: str) -> Iterator[Finding]:
    """Yield the GPU's status and each model's latencies. If `requested_engine` is "tensorrt", errors are raised."""
    raise_errors = requested_engine == "tensorrt"
    engine_names = ["cpu"]
    if requested_engine != "cpu":
        is_gpu_usable = yield from _check_gpu(raise_errors)
        if is_gpu_usable:
            engine_names.append("tensorrt")
            yield Finding(f"Engines are cached in {get_cache_directory()}")
    for model in Model.list_shipped():
        yield _check_model(model, engine_names, raise_errors)


def _check_gpu(raise_errors: bool) -> Generator[Finding, None, bool]:
    """Yield the TensorRT version and the device, or their errors, and return whether both are usable."""
    errors = []
    for load_component in (load_tensorrt, find_gpu):
        try:
            yield Finding(str(load_component()))
        except EngineError as error:
            errors.append(error)
    if errors and raise_errors:
        raise errors[-1]
    for fix, cause in {error.fix: error.cause for error in errors}.items():  # one finding per distinct remedy
        yield Finding(f"No GPU engine: {cause}", fix)
    return not errors


def _check_model(model: Model, engine_names: Sequence[str], raise_errors: bool) -> Finding:
    results = []
    fix = ""
    for engine_name in engine_names:
        try:
            with open_engine(model, engine_name) as engine:
                latency_ms = 1000 * measure_latency_s(engine, _TIMED_RUN_COUNT)
                results.append(f"{latency_ms:.2f} ms on the {engine.device}")
        except EngineError as error:
            if raise_errors:
                raise
            results.append(error.cause)
            fix = error.fix or "Install eyecontact again."
    return Finding(f"{model.directory.name}: {', '.join(results)}", fix)
