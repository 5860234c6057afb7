"""Reads what is passed for an operand: a number, a tensor, or any array that has DLPack."""

import functools
import numbers
import struct
import sys
from collections.abc import Callable, Hashable
from typing import Any

from . import dlpack
from .arrays import CPU, Array, Number, UnreadableError
from .frameworks import cupy_gpus, is_tensor

# A reader gives an operand's form, by which calls are remembered, and its address or value.
Reader = Callable[[Any], tuple[Hashable, int | bytes]]


def read_number(number: Any) -> tuple[Number, bytes]:
    if isinstance(number, numbers.Integral) and -(2**31) <= int(number) < 2**31:
        dtype = "int32"
    else:
        dtype = "float64" if isinstance(number, numbers.Real) else "complex128"
    return Number(dtype), struct.pack("dd", number.real, number.imag)


def read_array(array: Any) -> tuple[Array, int]:
    device = dlpack.device_of(array)
    # DLPack spells CUDA's null stream as 1.
    return dlpack.read(
        array, device, None if device == CPU else cupy_gpus().current_stream(device) or 1
    )


def read_tensor(tensor: Any) -> tuple[Hashable, int]:
    """Reads what DLPack would give, from the attributes: exporting takes longer than a launch."""
    if tensor.requires_grad and sys.modules["torch"].is_grad_enabled():
        raise UnreadableError(
            "it requires a gradient, which this call would lose: use heddle.torch or no_grad()"
        )
    if tensor.is_conj() or tensor.is_neg():
        raise UnreadableError("it is conjugated or negated lazily: write that in the expression")
    try:
        return (tensor.dtype, tensor.shape, tensor.stride(), tensor.device), tensor.data_ptr()
    except RuntimeError as error:
        raise UnreadableError(f"it is no plain dense tensor: {error}") from error


def choose_reader(kind: type) -> Reader:
    if is_tensor(kind):
        return read_tensor
    if issubclass(kind, numbers.Complex):
        return read_number
    if hasattr(kind, "__dlpack__"):
        return read_array
    raise UnreadableError(f"a {kind.__name__} is neither a number nor an array that has DLPack")


reader_for: Callable[[type], Reader] = functools.cache(choose_reader)


def form_of(operand: Any) -> Array | Number:
    """The form of any operand, in Heddle's terms. A tensor need not have memory."""
    if not is_tensor(type(operand)):
        return (read_number if reader_for(type(operand)) is read_number else read_array)(operand)[0]
    if operand.device.type not in ("cpu", "cuda"):
        raise UnreadableError(f"it is on {operand.device}, and not on the CPU or a CUDA device")
    dtype = str(operand.dtype).removeprefix("torch.")
    device = operand.device.index if operand.is_cuda else CPU
    return Array(dtype, tuple(operand.shape), operand.stride(), device)
