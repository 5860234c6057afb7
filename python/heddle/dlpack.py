"""Reads any array in place, by version 1 of DLPack."""

import ctypes
from typing import Any

from .arrays import CPU, Array, UnreadableError, packed_strides

HOST, CUDA, PINNED, MANAGED = 1, 2, 3, 13  # DLDeviceType
READ_ONLY = 1  # DLPACK_FLAG_BITMASK_READ_ONLY
# DLDataTypeCode. The width completes a name.
TYPE_NAMES = {0: "int{}", 1: "uint{}", 2: "float{}", 4: "bfloat{}", 5: "complex{}", 6: "bool"}
TYPE_NAMES |= {10: "float8_e4m3fn", 12: "float8_e5m2", 14: "float8_e8m0fnu"}


class Tensor(ctypes.Structure):
    """DLManagedTensorVersioned, with its members' members spread out."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("data", ctypes.c_uint64),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


tensor_in = ctypes.PYFUNCTYPE(ctypes.POINTER(Tensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def device_of(array: Any) -> int:
    kind, ordinal = array.__dlpack_device__()
    if kind not in (HOST, CUDA, PINNED, MANAGED):
        raise UnreadableError("it is neither on the CPU nor on a CUDA device")
    return int(ordinal) if kind in (CUDA, MANAGED) else CPU


def read(array: Any, device: int, stream: int | None) -> tuple[Array, int]:
    """The array's form and address. On a GPU, the stream is made to wait for its contents."""
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
        tensor = tensor_in(capsule, b"dltensor_versioned").contents
    except (BufferError, TypeError, ValueError) as error:
        raise UnreadableError(f"DLPack 1.0 cannot give it without a copy: {error}") from error
    # The capsule is not consumed, so it frees itself. The memory lives as long as the array.
    shape = tuple(tensor.shape[: tensor.ndim]) if tensor.ndim else ()
    strides = tuple(tensor.strides[: tensor.ndim]) if tensor.strides else packed_strides(shape)
    dtype = TYPE_NAMES.get(tensor.code, f"DLPack's type {tensor.code}").format(tensor.bits)
    form = Array(dtype, shape, strides, device, writable=not tensor.flags & READ_ONLY)
    return form, tensor.data + tensor.byte_offset
