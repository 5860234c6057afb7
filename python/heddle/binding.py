"""From the forms of a call's operands to their declarations in C++, their strides and the sizes."""

from collections.abc import Mapping
from typing import NamedTuple

from .arrays import Array, Number, device_name
from .declarations import ELEMENTS, GROUPS, PAIRS, Declaration
from .errors import OperandError
from .text import Factor, Text

# The kinds that an array of 0, 1, 2 and 3 dimensions can be. Sizes of 1 may let several fit. Then
# the first is taken, so that a call with a single row needs no compilation of its own.
KINDS_BY_RANK = [["scalar"], ["per_column", "scalar"]]
KINDS_BY_RANK += 2 * [["matrix", "per_row", "per_column", "scalar"]]


class Operand(NamedTuple):
    """All that is compiled of an operand."""

    name: str
    kind: str
    dtype: str
    layout: str | None = None
    by_value: bool = False
    picked: bool = False  # Whether an index picks its rows.
    block: tuple[int, ...] = ()


class Placed(NamedTuple):
    """An operand, with the strides of one call."""

    operand: Operand
    ld: int = 0
    batch_stride: int = 0
    rows: int = 0


class Fresh(NamedTuple):
    """An output to allocate. A column-major one is a row-major array with its axes swapped."""

    placed: Placed
    shape: tuple[int, ...]


def refusal(name: str, reason: str) -> OperandError:
    return OperandError(f"`{name}`: {reason}")


def layout_of(name: str, array: Array, declared: str | None) -> str:
    """The layout of a matrix. A stride that is never taken may be anything."""
    steps = {"row_major": -1, "col_major": -2}
    fitting = [layout for layout, axis in steps.items() if array.strides[axis] == 1]
    fitting += [each for each, axis in steps.items() if array.shape[axis] == 1 or 0 in array.shape]
    if not fitting or declared not in (None, *fitting):
        raise refusal(
            name,
            f"its strides {array.strides} are {f'not {declared}' if fitting else 'no layout'}: "
            "rows or columns must be contiguous, and Heddle makes no copy",
        )
    return declared or fitting[0]


class Binding:
    """The operands of one call. Making it finds the sizes, which is enough to allocate outputs."""

    def __init__(
        self, text: Text, declared: Mapping[str, Declaration], forms: Mapping[str, Array | Number]
    ) -> None:
        for name in forms:
            if name in text.depths:
                raise refusal(
                    name,
                    "a depth is read from its factors, and is not passed: if it holds the ends of "
                    "groups, declare it by heddle.row_groups or depth_groups",
                )
            if name not in text.operands:
                raise refusal(name, f"there is no such operand, only {', '.join(text.operands)}")
        for name in text.inputs:
            if name not in forms:
                raise refusal(name, "the expression reads it, but it was not passed")
        for name in text.outputs:
            if name in text.picked and name not in forms:
                raise refusal(name, "pass it: an index picks its rows, so their number is unknown")
        self.text = text
        self.declared = {name: declared.get(name, Declaration()) for name in text.operands}
        self.numbers = {name: form for name, form in forms.items() if isinstance(form, Number)}
        self.arrays = {
            name: self.typed(name, form) for name, form in forms.items() if isinstance(form, Array)
        }
        ends = [name for name, each in self.declared.items() if each.kind in GROUPS]
        self.grouping = self.declared[ends[0]].kind if ends else None
        for name in (*ends, *text.pickers):
            rank = len(self.arrays[name].shape) if name in self.arrays else 0
            if rank == 0 or (rank > 1 and name in ends):
                raise refusal(name, "it must be a vector of int32")
            if self.declared[name].kind is None:
                self.declared[name] = Declaration("per_row")

        first = text.products[0]
        self.m, self.n = self.extents(first.left)[0], self.extents(first.right)[1]
        self.depths: dict[str, int] = {}
        for product in text.products:
            self.depths.setdefault(product.depth, self.extents(product.left)[1])
        self.k = self.depths.get("", self.depths[first.depth])
        # As in NumPy, a third dimension of 1 is shared by the batch.
        batches = [array.shape[0] for array in self.arrays.values() if len(array.shape) == 3]
        self.batched = bool(batches or ends)
        self.batch = next((size for size in batches if size != 1), 1)
        if ends:
            self.batch = self.arrays[ends[0]].shape[0]
        self.device = self.arrays[first.left.name].device
        for name, array in self.arrays.items():
            if array.device != self.device:
                raise refusal(
                    name,
                    f"it is on {device_name(array.device)}, but `{self.text.factors[0]}` is on "
                    f"{device_name(self.device)}",
                )
        self.widest = max(
            (self.arrays[name].dtype for name in text.factors), key=lambda each: ELEMENTS[each].bits
        )

    def typed(self, name: str, array: Array) -> Array:
        """The array, with its type checked. Packed elements are counted in place of their bytes."""
        dtype = self.declared[name].dtype or PAIRS.get(array.dtype, array.dtype)
        counts_rows = name in self.text.pickers or self.declared[name].kind in GROUPS
        if counts_rows and dtype != "int32":
            raise refusal(name, f"it is {dtype}, but indices and the ends of groups are int32")
        if dtype not in ELEMENTS:
            raise refusal(name, f"{dtype} is no element type: use one of {', '.join(ELEMENTS)}")
        if len(array.shape) > 3:
            raise refusal(name, f"its shape is {array.shape}, but at most 3 dimensions are taken")
        count = 8 // ELEMENTS[dtype].bits
        in_bytes = array.dtype in ("uint8", "int8") or PAIRS.get(array.dtype) == dtype
        if in_bytes and dtype.startswith("float8"):  # NumPy has no such types.
            return array._replace(dtype=dtype)
        if in_bytes and count > 1 and len(array.shape) >= 2:
            along = -1 if layout_of(name, array, self.declared[name].layout) == "row_major" else -2
            shape, strides = list(array.shape), [count * stride for stride in array.strides]
            shape[along], strides[along] = count * shape[along], 1
            return array._replace(dtype=dtype, shape=tuple(shape), strides=tuple(strides))
        if dtype != array.dtype:
            raise refusal(name, f"it is {array.dtype}, but was declared as {dtype}")
        return array

    def extents(self, factor: Factor) -> tuple[int, int]:
        """The rows and columns of a factor, as its product sees it."""
        if factor.name not in self.arrays or len(self.arrays[factor.name].shape) < 2:
            raise refusal(factor.name, "a factor must be an array of 2 dimensions, or 3 in a batch")
        rows, columns = self.arrays[factor.name].shape[-2:]
        if factor.picker:
            rows = self.arrays[factor.picker].shape[-2:][0]
        return (columns, rows) if factor.transposed else (rows, columns)

    def single(self, name: str, kind: str) -> bool:
        """Whether the groups share an operand out, so that it has no batch dimension."""
        if kind == "per_block":
            name, kind = self.text.matrix_of[name], "matrix"
        if self.grouping == "depth_groups":
            return name in self.text.factors
        is_right = any(name == each.right.name for each in self.text.products)
        return self.grouping == "row_groups" and kind in ("matrix", "per_row") and not is_right

    def extents_of(self, kind: str) -> tuple[int, int]:
        """The rows and columns of an element-wise operand or an output."""
        return (
            self.m if kind in ("matrix", "per_row") else 1,
            self.n if kind in ("matrix", "per_column") else 1,
        )

    def fresh(self) -> list[Fresh]:
        """The outputs that were not passed."""
        outputs = []
        for name in self.text.outputs:
            if name in self.arrays or name in self.numbers:
                continue
            kind, dtype, layout, _ = self.declared[name]
            kind, dtype = kind or "matrix", dtype or self.widest
            if ELEMENTS[dtype].bits < 8:
                raise refusal(
                    name, f"{dtype} cannot be allocated: pass it, or declare another type"
                )
            shape: tuple[int, ...] = self.extents_of(kind)[:: -1 if layout == "col_major" else 1]
            operand = Operand(
                name, kind, dtype, layout or "row_major" if kind == "matrix" else None
            )
            single = self.single(name, kind)
            placed = Placed(operand, max(shape[1], 1), 0 if single else shape[0] * shape[1])
            if self.batched and not single:
                shape = (self.batch, *shape)
            else:
                shape = {"scalar": (), "per_column": shape[1:]}.get(kind, shape)
            outputs.append(Fresh(placed, shape))
        return outputs

    def passed(self) -> list[Placed]:
        """The operands that were passed, once they have been checked against each other."""
        for left, right, depth in self.text.products:
            k = self.depths[depth]
            for factor, needed in ((left, (self.m, k)), (right, (k, self.n))):
                extents = needed
                if factor.picker:  # It may have any rows. Its index is checked as a vector is.
                    factor = factor._replace(picker="")
                    needed = self.extents(factor)[0], needed[1]
                if self.extents(factor) != needed:
                    raise self.misfit(factor.name, needed[:: -1 if factor.transposed else 1])
                for part in factor.joined:
                    self.check_blocks(part.name, extents[:: -1 if part.transposed else 1])
        return [*map(self.array, self.arrays), *map(self.number, self.numbers)]

    def check_blocks(self, name: str, extents: tuple[int, ...]) -> None:
        """A scale or a zero has a value for each block of the extents, whole or partial."""
        if name not in self.arrays or len(self.arrays[name].shape) < 2:
            raise refusal(name, "a per_block must be an array of 2 dimensions, or 3 in a batch")
        array, (_, _, layout, block) = self.arrays[name], self.declared[name]
        needed = [-(-extent // size) for extent, size in zip(extents, block, strict=True)]
        if (count := 8 // ELEMENTS[array.dtype].bits) > 1:  # A line ends with a whole byte.
            along = layout_of(name, array, layout) == "row_major"
            needed[along] += -needed[along] % count
        if array.shape[-2:] != tuple(needed):
            raise refusal(
                name,
                f"its shape is {array.shape}, but it must end in {tuple(needed)}: it covers "
                f"{extents[0]} x {extents[1]} of `{self.text.matrix_of[name]}` in blocks of "
                f"{block[0]} x {block[1]}",
            )

    def misfit(self, name: str, *needed: tuple[int, ...]) -> OperandError:
        first = self.text.products[0]
        left = f"{first.left.name}[{first.left.picker}]" if first.left.picker else first.left.name
        return refusal(
            name,
            f"its shape is {self.arrays[name].shape}, but it must end in "
            f"{' or '.join(map(str, needed))}: `{left}` makes m {self.m} and k "
            f"{self.depths[first.depth]}, and `{first.right.name}` makes n {self.n}",
        )

    def number(self, name: str) -> Placed:
        kind, dtype, *_ = self.declared[name]
        if name in self.text.outputs or kind not in (None, "scalar"):
            raise refusal(name, "it must be an array, but is a number")
        # As in NumPy, a number does not widen the expression to double.
        given = self.numbers[name].dtype
        if dtype is None and self.widest not in ("float64", "complex128"):
            dtype = {"float64": "float32", "complex128": "complex64"}.get(given)
        dtype = dtype or given
        if ("int" in dtype and given != "int32") or ("complex" in given and "complex" not in dtype):
            raise refusal(name, f"it was declared as {dtype}, which cannot hold this number")
        return Placed(Operand(name, "scalar", dtype, by_value=True))

    def array(self, name: str) -> Placed:
        array = self.arrays[name]
        is_output = name in self.text.outputs
        if is_output and not array.writable:
            raise refusal(name, "it is an output, but the array is read-only")

        # Give it all three dimensions. One of size 1 is never stepped along.
        shape, strides = array.shape, array.strides
        if self.declared[name].kind in ("per_row", *GROUPS) and len(shape) == 1:
            shape, strides = (*shape, 1), (*strides, 1)
        members, rows, columns = (1, 1, 1, *shape)[-3:]
        batch_stride, row_stride, column_stride = (0, 1, 1, *strides)[-3:]
        kind = self.kind_of(name, rows, columns)
        if self.single(name, kind):
            if members != 1:
                raise refusal(name, "the groups share it out, so it has no batch dimension")
        elif members != self.batch and (members != 1 or is_output):
            whole = "the number of groups" if self.grouping else "the call's"
            raise refusal(name, f"it holds a batch of {members}, but {whole} is {self.batch}")
        if members == 1:
            batch_stride = 0

        if kind in ("matrix", "per_block"):
            layout = layout_of(name, array, self.declared[name].layout)
            lines, length, ld = (
                (rows, columns, row_stride)
                if layout == "row_major"
                else (columns, rows, column_stride)
            )
            ld = ld if lines > 1 and 0 not in shape else max(length, 1)
            picked, block = name in self.text.picked, self.declared[name].block
            operand = Operand(name, kind, array.dtype, layout, picked=picked, block=block)
            return Placed(operand, ld, batch_stride, rows)
        if kind == "scalar" and members > 1 and not (is_output and batch_stride == 1):
            raise refusal(name, "a batch shares its scalars, but for outputs, which must be packed")
        if (rows > 1 and row_stride != 1) or (columns > 1 and column_stride != 1):
            raise refusal(
                name, f"its strides are {array.strides}, but a vector's values must be contiguous"
            )
        return Placed(Operand(name, kind, array.dtype), 0, batch_stride)

    def kind_of(self, name: str, rows: int, columns: int) -> str:
        declared = self.declared[name].kind
        if name in self.text.factors:
            if declared not in (None, "matrix"):
                raise refusal(name, f"a factor is a matrix, but it was declared as {declared}")
            return "matrix"
        if declared is not None and declared in ("per_block", *GROUPS):
            return declared
        rank = len(self.arrays[name].shape)
        if name in self.text.picked:
            if rank < 2 or columns != self.n or declared not in (None, "matrix"):
                raise refusal(
                    name, f"an index picks its rows, so it must be a matrix of {self.n} columns"
                )
            return "matrix"
        kinds = [declared] if declared else KINDS_BY_RANK[rank]
        for kind in kinds:
            if self.extents_of(kind) == (rows, columns) and (kind != "matrix" or rank >= 2):
                return kind
        shapes = {"matrix": (self.m, self.n), "per_row": (self.m, 1), "per_column": (self.n,)}
        raise self.misfit(name, *(shapes.get(kind, (1,)) for kind in kinds))
