"""Element types, and what a user may declare about an operand."""

from typing import NamedTuple

from .errors import CompileError


class Element(NamedTuple):
    """An element type."""

    cpp: str
    bits: int


# By the names that NumPy, CuPy and PyTorch share. They have none for the last four.
ELEMENTS = {
    "float16": Element("heddle::f16", 16),
    "bfloat16": Element("heddle::bf16", 16),
    "float8_e4m3fn": Element("heddle::e4m3", 8),
    "float8_e5m2": Element("heddle::e5m2", 8),
    "float8_e8m0fnu": Element("heddle::e8m0", 8),
    "float32": Element("float", 32),
    "float64": Element("double", 64),
    "int8": Element("std::int8_t", 8),
    "uint8": Element("std::uint8_t", 8),
    "int32": Element("std::int32_t", 32),
    "complex64": Element("cuda::std::complex<float>", 64),
    "complex128": Element("cuda::std::complex<double>", 128),
    "e2m1": Element("heddle::e2m1", 4),
    "s4": Element("heddle::s4", 4),
    "u4": Element("heddle::u4", 4),
    "b1": Element("heddle::b1", 1),
}

# Each type also goes by its name in C++, such as `bf16` or `int32_t`.
SPELLINGS = {name: name for name in ELEMENTS} | {
    element.cpp.split("::")[-1]: name for name, element in ELEMENTS.items()
}
PAIRS = {"float4_e2m1fn_x2": "e2m1"}  # PyTorch's types of a byte that holds two elements.
SPELLINGS |= PAIRS


def element_named(dtype: object) -> str:
    """The key of ELEMENTS for a name, or for a framework's dtype."""
    name = getattr(dtype, "__name__", str(dtype)).removeprefix("torch.")
    if name not in SPELLINGS:
        raise CompileError(f"heddle: `{name}` is no element type: use one of {', '.join(ELEMENTS)}")
    return SPELLINGS[name]


class Declaration(NamedTuple):
    """An operand's kind, type, layout and block. What is None is left to be inferred."""

    kind: str | None = None
    dtype: str | None = None
    layout: str | None = None
    block: tuple[int, ...] = ()  # The rows and columns that share a value of a `per_block`.


GROUPS = ("row_groups", "depth_groups")  # The kinds that a product may name in place of a depth.


def declare(kind: str, dtype: object, layout: str | None = None) -> Declaration:
    if layout not in (None, "row_major", "col_major"):
        raise CompileError(f"heddle: `{layout}` is no layout: use row_major or col_major")
    return Declaration(kind, None if dtype is None else element_named(dtype), layout)


def matrix(dtype: object = None, layout: str | None = None) -> Declaration:
    """Declares a matrix, whose layout is "row_major" or "col_major"."""
    return declare("matrix", dtype, layout)


def per_row(dtype: object = None) -> Declaration:
    """Declares a value for each row: an array of shape (m, 1) or (m,)."""
    return declare("per_row", dtype)


def per_column(dtype: object = None) -> Declaration:
    """Declares a value for each column: an array of shape (n,) or (1, n)."""
    return declare("per_column", dtype)


def per_block(
    rows: int, columns: int, dtype: object = None, layout: str | None = None
) -> Declaration:
    """Declares a factor's scale or zero, which has a value for each block of rows x columns."""
    if not all(type(each) is int and each > 0 for each in (rows, columns)):
        raise CompileError(
            f"heddle: {rows!r} x {columns!r} is no block: give its rows and columns first, as in "
            "per_block(128, 1)"
        )
    return declare("per_block", dtype, layout)._replace(block=(rows, columns))


def scalar(dtype: object = None) -> Declaration:
    """Declares one value: a number, or an array of one element."""
    return declare("scalar", dtype)


def row_groups() -> Declaration:
    """Declares groups of rows, as in `matmul(x, w, ends)`: an int32 array of where each ends."""
    return declare("row_groups", None)


def depth_groups() -> Declaration:
    """Declares groups of k, each with a product of its own: an int32 array of where each ends."""
    return declare("depth_groups", None)
