"""What differs between NumPy, CuPy and PyTorch. Each is imported only once it is needed."""

import dataclasses
import functools
import operator
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from .arrays import CPU, device_name, packed_strides

# Given a shape, a type and a device, it gives a function that makes such arrays, row-major.
Allocator = Callable[[tuple[int, ...], str, int], Callable[[], Any]]


@dataclasses.dataclass(frozen=True)
class Gpus:
    """A framework's view of the GPUs, by their ordinals."""

    current: Callable[[], int]
    make_current: Callable[[int], AbstractContextManager[Any]]
    current_stream: Callable[[int], int]
    capability: Callable[[int], int]  # 90 for an H100


@dataclasses.dataclass(frozen=True)
class Framework:
    """Its parts are the framework's own functions where they can be, as each call takes time."""

    allocator: Allocator
    address: Callable[[Any], int]
    gpus: Gpus | None = None


def allocator_like_numpy(module: Any) -> Allocator:
    return lambda shape, dtype, _: functools.partial(module.empty, shape, module.dtype(dtype))


@functools.cache
def numpy_framework() -> Framework:
    import numpy

    return Framework(allocator_like_numpy(numpy), operator.attrgetter("ctypes.data"))


@functools.cache
def cupy_gpus() -> Gpus:
    from cupy import cuda

    return Gpus(
        current=cuda.runtime.getDevice,
        make_current=cuda.Device,
        current_stream=lambda device: cuda.get_current_stream(device).ptr,
        capability=lambda device: int(cuda.Device(device).compute_capability),
    )


@functools.cache
def cupy_framework() -> Framework:
    import cupy

    address = operator.attrgetter("data.ptr")
    return Framework(allocator_like_numpy(cupy), address, cupy_gpus())


def torch_allocator(shape: tuple[int, ...], dtype: str, device: int) -> Callable[[], Any]:
    import torch

    # PyTorch reads these arguments in half the time that it takes over those of `empty`.
    return functools.partial(
        torch.empty_strided,
        shape,
        packed_strides(shape),
        dtype=getattr(torch, dtype),
        device=torch.device(device_name(device)),
    )


@functools.cache
def torch_framework(on_gpu: bool) -> Framework:
    import torch

    if not on_gpu:
        return Framework(torch_allocator, torch.Tensor.data_ptr)
    # The public way to the current stream takes as long as a launch. torch.compile goes this way.
    gpus = Gpus(
        current=torch._C._cuda_getDevice,
        make_current=torch.cuda.device,
        current_stream=torch._C._cuda_getCurrentRawStream,
        capability=lambda device: int("{}{}".format(*torch.cuda.get_device_capability(device))),
    )
    return Framework(torch_allocator, torch.Tensor.data_ptr, gpus)


def is_tensor(kind: type) -> bool:
    return "torch" in sys.modules and issubclass(kind, sys.modules["torch"].Tensor)


def framework_of(array: object, device: int) -> Framework:
    """The framework that allocates for a call. Other producers of DLPack get NumPy or CuPy."""
    if is_tensor(type(array)):
        return torch_framework(device != CPU)
    return numpy_framework() if device == CPU else cupy_framework()


def note_write(array: Any) -> None:
    """Lets PyTorch's autograd see that a tensor, which it may have saved, has changed."""
    if is_tensor(type(array)):
        sys.modules["torch"].autograd.graph.increment_version(array)
