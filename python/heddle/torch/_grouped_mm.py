"""PyTorch's grouped product. Its gradients are grouped products too."""

from typing import Any

import torch
from torch import Tensor

from ..binding import refusal
from ..declarations import depth_groups, row_groups
from ..description import gemm
from ._layers import check_stack
from ._operator import unwatched

# By the dimensions of a and b. Groups of columns are groups of the transpose's rows.
PRODUCTS = {
    (2, 3): gemm("y = matmul(a, b, offs)", offs=row_groups()),
    (2, 2): gemm("y = matmul(a, b, offs)", offs=depth_groups()),
    (3, 2): gemm("y = matmul(transpose(b), transpose(a), offs)", offs=row_groups()),
}


def forward(a: Tensor, b: Tensor, offs: Tensor) -> Tensor:
    y: Tensor = PRODUCTS[a.dim(), b.dim()](a=a, b=b, offs=offs)
    return y if a.dim() == 2 else y.T


operator = torch.library.custom_op("heddle::grouped_mm", forward, mutates_args=())


@operator.register_fake
def _(a: Tensor, b: Tensor, offs: Tensor) -> Tensor:
    if a.dim() == 3:
        return a.new_empty((b.shape[1], a.shape[1])).T
    groups = offs.shape if b.dim() == 2 else ()
    return a.new_empty((*groups, a.shape[0], b.shape[-1]))


def set_up(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
    a, b, offs = ctx.saved_tensors
    # Autograd may hand over any strides, such as the zeros that follow a sum.
    dy = dy if dy.mT.is_contiguous() else dy.contiguous()
    da = grouped_mm(dy, b.mT, offs) if ctx.needs_input_grad[0] else None
    if not ctx.needs_input_grad[1]:
        return da, None, None
    # Autograd would copy a weight's gradient that did not have the weight's layout.
    if b.dim() == 3 and b.stride(-1) != 1:
        return da, grouped_mm(dy.T, a, offs).mT, None
    return da, grouped_mm(a.mT, dy, offs), None


operator.register_autograd(backward, setup_context=set_up)


def grouped_mm(a: Tensor, b: Tensor, offs: Tensor) -> Tensor:
    """`torch.nn.functional.grouped_mm`, for groups of any size and alignment.

    `offs` is an int32 vector of where each group ends, along the dimension that is starred:

        (m*, k) by (groups, k, n) gives (m*, n)
        (m, k*) by (k*, n) gives (groups, m, n)
        (groups, m, k) by (k, n*) gives (m, n*)

    What lies past the last end is not read, and is left unset in the result and the gradients.
    """
    for name, factor in (("a", a), ("b", b)):
        if factor.dim() not in (2, 3):
            raise refusal(name, f"it has {factor.dim()} dimensions, but must have 2 or 3")
        if factor.dim() == 3:
            check_stack(name, factor, offs)
        if not factor.is_floating_point() or factor.itemsize < 2:
            raise refusal(name, f"it is {factor.dtype}, but must be a float of 16, 32 or 64 bits")
    if b.dtype != a.dtype:
        raise refusal("b", f"it is {b.dtype}, but `a` is {a.dtype}")
    if a.dim() == b.dim() == 3:
        raise refusal("b", "it and `a` are both batches, so `offs` has nothing to share out")
    run = forward if unwatched((a, b, offs)) else operator
    y: Tensor = run(a, b, offs)
    return y
