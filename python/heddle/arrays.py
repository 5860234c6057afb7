"""What binding needs to know of an operand, whichever framework it comes from."""

from typing import NamedTuple

CPU = -1
"""The device of host memory. A GPU is its ordinal in CUDA."""


class Array(NamedTuple):
    """All of an array but its address. Strides count elements."""

    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    device: int
    writable: bool = True


class Number(NamedTuple):
    """All of a Python number but its value."""

    dtype: str  # "int32", "float64" or "complex128"


class UnreadableError(Exception):
    """Why something is no operand. Whoever knows the operand's name makes it an OperandError."""


def device_name(device: int) -> str:
    return "cpu" if device == CPU else f"cuda:{device}"


def packed_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Those of a row-major array without padding."""
    strides = [1] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * shape[axis]
    return tuple(strides)
