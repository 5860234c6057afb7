"""Heddle's GEMM language, on arrays of NumPy, CuPy and PyTorch.

    linear = heddle.gemm("y = relu(matmul(x, w) + bias)")
    y = linear(x=x, w=weight.T, bias=bias)

The text is the C++ library's expression, and that library judges and lowers it. A call goes through
these modules:

    text        finds the operands in the text
    reading     reads the arrays, with `dlpack`
    binding     gives each operand its kind, type and layout, and works out the sizes
    source      writes the C++ file, which includes bridge.hpp
    cache       has `compiler` build it, unless that was done before
    call        has `frameworks` allocate, and passes the arrays to what was built

`heddle.torch`, which is imported by itself, has operators and layers for PyTorch.
"""

from .cache import precompile
from .declarations import (
    Declaration,
    depth_groups,
    matrix,
    per_block,
    per_column,
    per_row,
    row_groups,
    scalar,
)
from .description import Description, gemm
from .errors import CompileError, Error, OperandError

__all__ = [
    "CompileError",
    "Declaration",
    "Description",
    "Error",
    "OperandError",
    "depth_groups",
    "gemm",
    "matrix",
    "per_block",
    "per_column",
    "per_row",
    "precompile",
    "row_groups",
    "scalar",
]
