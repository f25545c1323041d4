"""Time each shipped model and the whole pipeline on the GPU and on the CPU."""

import importlib.util
import time
from collections.abc import Iterator
from typing import Any

from ...engines import Model, open_engine
from ...engines.factory import measure_latency_s
from ...engines.tensorrt.bindings import find_gpu, load_tensorrt
from ...realtime import Source, detect
from ...realtime.simulation import SimulatedParticipant
from .sources import FRAME_RATE_HZ, DecodedLoop, read_initial_images

_ENGINE_NAMES = ("cpu", "tensorrt")
_RUN_COUNT = 300
_FRAME_COUNT = 600


def _measure_frame_time_ms(kind: str, source: Source, engine: str) -> float:
    """Return the mean time per frame, without the first tenth of the frames."""
    result_times = [time.perf_counter() for _ in detect(kind, source, engine=engine)][_FRAME_COUNT // 10 :]
    return 1000 * (result_times[-1] - result_times[0]) / (len(result_times) - 1)


def _measure_model(model: Model) -> dict[str, Any]:
    metrics: dict[str, Any] = {"model": model.directory.name}
    for engine_name in _ENGINE_NAMES:
        with open_engine(model, engine_name) as engine:
            metrics[f"{engine_name}_ms"] = 1000 * measure_latency_s(engine, _RUN_COUNT)
    if importlib.util.find_spec("timm"):
        from .pytorch import PyTorchEngine

        if PyTorchEngine.has_gpu():
            metrics["pytorch_ms"] = 1000 * measure_latency_s(PyTorchEngine(model), _RUN_COUNT)
            metrics["speedup_over_pytorch"] = metrics["pytorch_ms"] / metrics["tensorrt_ms"]
    return metrics


def measure_gpu(participant: SimulatedParticipant, dog_video_path: str | None) -> Iterator[dict[str, Any]]:
    """Yield the GPU's description, then the metrics of each model, then those of each pipeline."""
    yield {"gpu": str(find_gpu()), "library": str(load_tensorrt())}
    yield from map(_measure_model, Model.list_shipped())
    poses = (participant.compute_pose((900, 500), index / FRAME_RATE_HZ) for index in range(FRAME_RATE_HZ))
    images_by_kind = {"eyes": [participant.render_frame(pose) for pose in poses]}
    if dog_video_path:
        images_by_kind["dogs"] = read_initial_images(dog_video_path)
    for kind, images in images_by_kind.items():
        source = DecodedLoop(images, _FRAME_COUNT)
        frame_times_ms = {f"{name}_ms": _measure_frame_time_ms(kind, source, name) for name in _ENGINE_NAMES}
        yield {"pipeline": kind, **frame_times_ms}
