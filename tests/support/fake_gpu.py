"""Install the fake PyCUDA and TensorRT modules for one test."""

import gc
import sys
import threading
from contextlib import contextmanager
from types import ModuleType

from eyecontact.engines import Model, open_engine
from eyecontact.engines.tensorrt.loader import generate_test_input

from support.fake_cuda import FakeGpu, create_fake_driver
from support.fake_tensorrt import FakeTensorRTState, create_fake_tensorrt

SMALL_MODEL = Model.from_shipped("face_tracker")


class InstalledFakeGpu(FakeGpu):
    """A `FakeGpu` together with the state of its fake TensorRT."""

    def __init__(self, monkeypatch):
        super().__init__()
        self.tensorrt = FakeTensorRTState()
        self._monkeypatch = monkeypatch

    def install_tensorrt(self, module_name, version):
        self.uninstall_tensorrt()
        module = create_fake_tensorrt(self, self.tensorrt, module_name, version)
        self._monkeypatch.setitem(sys.modules, module_name, module)

    def uninstall_tensorrt(self):
        for module_name in ("tensorrt", "tensorrt_rtx"):
            self._monkeypatch.setitem(sys.modules, module_name, None)


@contextmanager
def install_fake_gpu(monkeypatch):
    """Yield an `InstalledFakeGpu`, and assert on exit that it saw no API misuse and no leak."""
    gpu = InstalledFakeGpu(monkeypatch)
    monkeypatch.setattr("eyecontact.engines.tensorrt.bindings._THREAD_STATE", threading.local())
    monkeypatch.setitem(sys.modules, "pycuda", ModuleType("pycuda"))
    monkeypatch.setitem(sys.modules, "pycuda.driver", create_fake_driver(gpu))
    gpu.install_tensorrt("tensorrt", "10.12.0.36")
    yield gpu
    gc.collect()
    assert not gpu.violations, gpu.violations
    assert not gpu.list_leaks(), gpu.list_leaks()


def run_test_input(engine):
    return engine.run(generate_test_input(engine.input_shape))


def open_and_run_engine(model=SMALL_MODEL, engine_name="tensorrt"):
    """Open `model`, run it once and close it. Return the class of the engine that was selected."""
    with open_engine(model, engine_name) as engine:
        run_test_input(engine)
    return type(engine)
