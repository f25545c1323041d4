"""A fake `pycuda.driver` that fails wherever the real one does, and also on misuse that the real one ignores.

Work on a stream runs only when the stream is synchronized, so reading a buffer too early returns NaN.
"""

import itertools
import threading
import weakref
from types import ModuleType

import numpy as np

_NAN_BYTE = 255  # four of these are a float32 NaN


class FakeGpu:
    """The state of the fake device, which tests modify and inspect."""

    def __init__(self):
        self.name = "Test RTX"
        self.compute_capability = (8, 9)
        self.is_present = True
        self.has_failed = False
        self.capacity_bytes = 2**30
        self.violations = []  # includes those that a destructor or an `except` clause would have suppressed
        self.live_resources = weakref.WeakSet()
        self.device_memory = {}  # address -> uint8 array
        self.pinned_sizes = {}  # address -> size in bytes
        self.streams = weakref.WeakValueDictionary()
        self.context_stacks = {}  # thread ID -> pushed contexts
        self.retained_contexts = []
        self.synchronize_count = 0

    @property
    def context_stack(self):
        return self.context_stacks.setdefault(threading.get_ident(), [])

    def check_usage(self, condition, violation):
        if not condition:
            self.violations.append(violation)
            raise AssertionError(violation)

    def list_leaks(self):
        pushed_count = sum(map(len, self.context_stacks.values()))
        retained_count = sum(not context.thread.is_alive() for context in self.retained_contexts)
        resource_names = [type(resource).__name__ for resource in self.live_resources]
        return resource_names + ["retained context"] * retained_count + ["pushed context"] * pushed_count


class CudaResource:
    """An object that must be used on its own thread, and used and freed while its own context is current."""

    def __init__(self, gpu):
        gpu.check_usage(gpu.context_stack, f"a {type(self).__name__} was created with no context")
        self._gpu = gpu
        self._context = gpu.context_stack[-1]
        self._thread_id = threading.get_ident()
        gpu.live_resources.add(self)

    def _check_access(self):
        name = type(self).__name__
        self._gpu.check_usage(threading.get_ident() == self._thread_id, f"a {name} was used on another thread")
        self._gpu.check_usage(self._is_context_current(), f"a {name} was used outside its context")

    def _is_context_current(self):
        return self._gpu.context_stack[-1:] == [self._context]

    def __del__(self):
        if hasattr(self, "_gpu") and not self._is_context_current():
            self._gpu.violations.append(f"a {type(self).__name__} was freed outside its context")


def create_fake_driver(gpu):
    """Return a module with the part of PyCUDA's interface that the engine uses, backed by `gpu`."""
    addresses = itertools.count(2**40, 2**32)
    is_initialized = False

    class Error(Exception):
        pass

    class MemoryError(Error):
        pass

    class Context:
        def __init__(self):
            self.thread = threading.current_thread()
            gpu.retained_contexts.append(self)

        def detach(self):
            gpu.check_usage(self not in gpu.context_stack, "a context was detached while pushed")
            is_unused = all(resource._context is not self for resource in gpu.live_resources)
            gpu.check_usage(is_unused, "a context was detached while still in use")
            gpu.retained_contexts.remove(self)

        def push(self):
            gpu.check_usage(self.thread is threading.current_thread(), "another thread's context was pushed")
            gpu.context_stack.append(self)

        @staticmethod
        def pop():
            gpu.check_usage(gpu.context_stack, "the context stack was popped while empty")
            gpu.context_stack.pop()

    class Device:
        def __init__(self, index):
            gpu.check_usage(is_initialized and index == 0, "init was not called, or the device does not exist")

        def name(self):
            return gpu.name

        def compute_capability(self):
            return gpu.compute_capability

        def retain_primary_context(self):
            return Context()

    class Stream(CudaResource):
        def __init__(self, flags=0):
            super().__init__(gpu)
            self.handle = next(addresses)
            self._pending_operations = []
            gpu.streams[self.handle] = self

        def synchronize(self):
            self._check_access()
            operations = self._pending_operations
            self._pending_operations = []
            if gpu.has_failed:
                del self, operations  # a traceback through the real, compiled method references neither
                raise Error("cuStreamSynchronize failed: unspecified launch failure")
            gpu.synchronize_count += 1
            for operation in operations:
                operation()

    class DeviceAllocation(CudaResource):
        def __init__(self, size):
            super().__init__(gpu)
            self._address = next(addresses)
            gpu.device_memory[self._address] = np.full(size, _NAN_BYTE, np.uint8)

        def __int__(self):
            return self._address

        def __del__(self):
            super().__del__()
            del gpu.device_memory[self._address]

    class PagelockedHostAllocation(CudaResource):
        def __init__(self, shape, dtype):
            super().__init__(gpu)
            self._array = np.full(shape, np.nan, dtype)
            self.__array_interface__ = self._array.__array_interface__
            gpu.pinned_sizes[self._array.ctypes.data] = self._array.nbytes

        def __del__(self):
            super().__del__()
            del gpu.pinned_sizes[self._array.ctypes.data]

    def init(flags=0):
        nonlocal is_initialized
        if not gpu.is_present:
            raise Error("cuInit failed: no CUDA-capable device is detected")
        is_initialized = True

    def mem_alloc(size):
        if size > gpu.capacity_bytes - sum(map(len, gpu.device_memory.values())):
            raise MemoryError("cuMemAlloc failed: out of memory")
        return DeviceAllocation(size)

    def pagelocked_empty(shape, dtype, order="C", mem_flags=0):
        gpu.check_usage(isinstance(shape, tuple), "the shape is not a tuple")
        return np.asarray(PagelockedHostAllocation(shape, dtype))

    def get_checked_byte_views(host_array, allocation, stream):
        gpu.check_usage(stream is not None, "a copy on the default stream")
        stream._check_access()
        allocation._check_access()
        is_pinned = any(
            0 <= host_array.ctypes.data - address <= size - host_array.nbytes
            for address, size in gpu.pinned_sizes.items()
        )
        gpu.check_usage(
            is_pinned and host_array.flags.c_contiguous, "an asynchronous copy of memory that is not page-locked"
        )
        device_bytes = gpu.device_memory[int(allocation)]
        gpu.check_usage(host_array.nbytes == len(device_bytes), "a copy between buffers of different sizes")
        return host_array.reshape(-1).view(np.uint8), device_bytes

    def memcpy_htod_async(dest, src, stream=None):
        host_bytes, device_bytes = get_checked_byte_views(src, dest, stream)
        stream._pending_operations.append(lambda: np.copyto(device_bytes, host_bytes))

    def memcpy_dtoh_async(dest, src, stream=None):
        host_bytes, device_bytes = get_checked_byte_views(dest, src, stream)
        host_bytes[:] = _NAN_BYTE
        stream._pending_operations.append(lambda: np.copyto(host_bytes, device_bytes))

    driver = ModuleType("pycuda.driver")
    classes = (Error, MemoryError, Context, Device, Stream)
    functions = (init, mem_alloc, pagelocked_empty, memcpy_htod_async, memcpy_dtoh_async)
    for member in (*classes, *functions):
        setattr(driver, member.__name__, member)
    return driver
