"""Whatever arrays people have, on their way to the child."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _cuda
from ._channel import Channel
from ._errors import Error

# An attribute holds these as they are, so they need not visit the host.
DEVICE_TYPES = ("<f4", "<f8", "<i4", "<u4")

# An array's `__cuda_array_interface__`.
Interface = dict[str, Any]


def send(
    channel: Channel, block: _cuda.SharedBlock | None, name: str, value: Any
) -> dict[str, Any]:
    """Copies the array for the coming request, and gives what that says of it.

    Without a `block` it goes through the host.
    """
    try:
        value, interface = _finished(value)
        if block and interface and _is_contiguous(interface):
            dtype, shape = interface["typestr"], interface["shape"]
            size = math.prod(shape) * np.dtype(dtype).itemsize
            if dtype in DEVICE_TYPES and block.stage(channel, interface["data"][0], size):
                return {"dtype": dtype, "shape": shape}
        array = _host_array(value, interface)
    except (TypeError, ValueError) as cause:
        raise Error(f"{name}: this is no array of numbers: {cause}") from None
    return {"dtype": array.dtype.str, "shape": array.shape, "start": channel.memory.put(array)}


def on_host(value: Any) -> NDArray[Any]:
    """Row by row, and in a type that the child knows."""
    return _host_array(*_finished(value))


def _host_array(value: Any, interface: Interface | None) -> NDArray[Any]:
    if interface:
        value = _downloaded(interface)
    elif hasattr(value, "cpu"):
        value = value.cpu()
    array = np.asarray(value)
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "biuf":
        raise TypeError(f"its type is {array.dtype}")
    return np.asarray(array, f"<{kind}{min(size, 8)}", order="C")


def _finished(value: Any) -> tuple[Any, Interface | None]:
    """It once all work on it is done, and its interface if it is on an NVIDIA GPU."""
    if hasattr(value, "detach"):
        value = value.detach()
    if hasattr(value, "block_until_ready"):
        value.block_until_ready()
    is_waited_for = getattr(value, "is_cuda", False) and value.numel()
    if is_waited_for:
        # Before any conversion, which runs on a stream that may not be the writer's.
        _cuda.wait_for(value.data_ptr())
    plain = _plain(value)
    interface: Interface | None = getattr(plain, "__cuda_array_interface__", None)
    if interface and math.prod(interface["shape"]) and not (is_waited_for and plain is value):
        _cuda.wait_for(interface["data"][0])
    return plain, interface


def _plain(value: Any) -> Any:
    """In no float type that only its own library knows."""
    if hasattr(value, "is_floating_point"):
        if value.is_floating_point() and value.element_size() < 4:
            value = value.float()
        return value.contiguous() if value.is_cuda else value
    type_name = str(getattr(value, "dtype", ""))
    if type_name.startswith(("bfloat", "float8", "float6_", "float4_")):
        return value.astype("float32")
    return value


def _is_contiguous(interface: Interface) -> bool:
    shape, size = interface["shape"], np.dtype(interface["typestr"]).itemsize
    own = tuple(size * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    return math.prod(shape) > 0 and tuple(interface.get("strides") or own) == own


def _downloaded(interface: Interface) -> NDArray[Any]:
    shape, strides = interface["shape"], interface.get("strides")
    dtype = np.dtype(interface["typestr"])
    if not math.prod(shape):
        return np.empty(shape, dtype)
    reaches = [(count - 1) * stride for count, stride in zip(shape, strides or (), strict=False)]
    before = -sum(reach for reach in reaches if reach < 0)
    size = sum(map(abs, reaches)) + dtype.itemsize if strides else math.prod(shape) * dtype.itemsize
    span = np.empty(size, np.uint8)
    _cuda.download(interface["data"][0] - before, span.ctypes.data, size)
    return np.ndarray(shape, dtype, span, before, strides)
