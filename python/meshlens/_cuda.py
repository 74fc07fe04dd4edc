"""Arrays on an NVIDIA GPU, handled through the driver alone, so that any library's will do.

The child shares a block of its own memory, into which an array is copied. Sharing the array's
memory instead would fail with the pooled allocators of PyTorch and JAX.
"""

import contextlib
import ctypes
import functools
import sys
from collections.abc import Iterator
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

from ._channel import Channel
from ._errors import Error

POINTER_DEVICE_ORDINAL = 9
LAZY_ENABLE_PEER_ACCESS = 1


class IpcHandle(ctypes.Structure):
    _fields_ = (("reserved", ctypes.c_ubyte * 64),)


class DriverError(Error):
    pass


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")


def _call(name: str, *arguments: Any) -> None:
    if status := getattr(_driver(), name)(*arguments):
        raise DriverError(f"CUDA's {name} has failed with error {status}")


@functools.cache
def _primary_context(ordinal: int) -> c_void_p:
    """The one that all libraries use."""
    device, context = c_int(), c_void_p()
    _call("cuDeviceGet", byref(device), ordinal)
    _call("cuDevicePrimaryCtxRetain", byref(context), device)
    return context


@contextlib.contextmanager
def _on_device(ordinal: int) -> Iterator[None]:
    _call("cuCtxPushCurrent_v2", _primary_context(ordinal))
    try:
        yield
    finally:
        _call("cuCtxPopCurrent_v2", byref(c_void_p()))


def _device_of(address: int) -> int:
    ordinal = c_int()
    _call("cuPointerGetAttribute", byref(ordinal), POINTER_DEVICE_ORDINAL, c_uint64(address))
    return ordinal.value


def wait_for(address: int) -> None:
    """For all streams of its device: a tensor does not know which of them is writing it."""
    with _on_device(_device_of(address)):
        _call("cuCtxSynchronize")


def download(address: int, target: int, size: int) -> None:
    with _on_device(_device_of(address)):
        _call("cuMemcpyDtoH_v2", c_void_p(target), c_uint64(address), c_size_t(size))


class SharedBlock:
    """The child's memory, as it is mapped here."""

    def __init__(self) -> None:
        self._address = c_uint64()
        self._size = 0
        self._device = 0
        self._refused: set[int] = set()

    def stage(self, channel: Channel, address: int, size: int) -> bool:
        """Hands the child a copy on its GPU. Tells whether it could."""
        device = _device_of(address)
        if device in self._refused:
            return False
        if channel.on_gpu is not None:
            channel.ask("stage")
        try:
            if size > self._size or device != self._device:
                self._map(channel, device, size)
        except Error as refusal:
            # The back end is the CPU, or there is no IPC. Only a shortage of memory may pass.
            if "out of memory" not in str(refusal):
                self._refused.add(device)
            return False
        with _on_device(device):
            _call("cuMemcpyDtoD_v2", self._address, c_uint64(address), c_size_t(size))
            # Such a copy does not wait by itself.
            _call("cuCtxSynchronize")
        channel.on_gpu = size
        return True

    def _map(self, channel: Channel, device: int, size: int) -> None:
        self.close()
        block = channel.ask("share_gpu_memory", bytes=size)
        handle = IpcHandle.from_buffer_copy(bytes(block["handle"]))
        with _on_device(device):
            _call("cuIpcOpenMemHandle_v2", byref(self._address), handle, LAZY_ENABLE_PEER_ACCESS)
        self._size, self._device = block["bytes"], device

    def close(self) -> None:
        """CUDA demands this before the child frees the memory."""
        if self._size:
            self._size = 0
            with contextlib.suppress(DriverError), _on_device(self._device):
                _call("cuIpcCloseMemHandle", self._address)
