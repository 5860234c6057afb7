"""A language model's output layer and its loss, without ever holding all the logits.

The loss alone needs no logits in memory: it is reduced inside the GEMM. The gradients need each
logit once more, after its row's sum is known, so they are made from a chunk of tokens at a time.
"""

import functools
from typing import Any

import torch
from torch import Tensor

from ..binding import refusal
from ..declarations import matrix, per_row
from ..description import Description, gemm
from ._layers import backward_pass, check_device, needs_backward, prepared, product, save
from ._operator import unwatched

LOGITS = "matmul(x, transpose(weight))"

add_product = gemm("y += matmul(a, b)")
# With k = 0 the product is 0, and what is left is one element-wise pass, in place.
to_gradient = gemm(
    "logits = (exp(logits - total) - where(column == target, 1, 0)) * scale"
    " + matmul(no_x, no_weight)",
    logits=matrix(),
    total=per_row(),
    target=per_row(),
    scale=per_row(),
)


def wide(dtype: torch.dtype) -> torch.dtype:
    """The type of the losses."""
    return torch.promote_types(dtype, torch.float32)


@functools.cache
def loss_alone(dtype: torch.dtype) -> Description:
    return gemm(
        f"losses = logsumexp({LOGITS}) - sum(where(column == target, {LOGITS}, 0))",
        losses=per_row(wide(dtype)),
        target=per_row(),
    )


@functools.cache
def logits_and_total(dtype: torch.dtype) -> Description:
    """The total is that of the logits as they are stored, so that the probabilities add up to 1."""
    stored = f"cast<{str(dtype).removeprefix('torch.')}>({LOGITS})"
    return gemm(f"logits = {LOGITS}, total = logsumexp({stored})", total=per_row(wide(dtype)))


def default_chunk(tokens: int) -> int:
    """Each chunk reads the weight and rounds its gradient once more, so there are at most 8, and of
    1024 tokens where that leaves two."""
    return max(-(-tokens // 1024) * 128, min(1024, -(-tokens // 2)), 1)


def checked(target: Tensor, classes: int) -> Tensor:
    """The targets as int32. On a GPU, one out of range fails at the next synchronisation."""
    in_range = ((target >= 0) & (target < classes)).all()
    torch._assert_async(in_range, "`target`: it must be a row of `weight`, or `ignore_index`")
    return target.int().contiguous()


@torch.library.custom_op("heddle::linear_cross_entropy", mutates_args=())
def weighted_loss(
    x: Tensor, weight: Tensor, target: Tensor, scale: Tensor, chunk: int | None, needs: list[bool]
) -> tuple[Tensor, Tensor, Tensor]:
    """The sum of the tokens' losses times their `scale`, and its gradients for x and the weight.

    `needs` says which of the two to make. The other is empty.
    """
    target = checked(target, weight.shape[0])
    tokens = x.shape[0]
    chunk = chunk or default_chunk(tokens)
    loss, dx, dweight = allocate(x, weight, target, scale, chunk, needs)
    losses = torch.empty_like(scale)
    buffer = x.new_empty(min(chunk, tokens), weight.shape[0])
    for first in range(0, max(tokens, 1), chunk):
        rows = slice(first, first + chunk)
        logits = buffer[: tokens - first]
        _, total = logits_and_total(x.dtype)(x=x[rows], weight=weight, logits=logits)
        losses[rows] = (total - logits.gather(1, target[rows, None].long()))[:, 0]
        to_gradient(
            logits=logits,
            total=total,
            target=target[rows],
            scale=scale[rows],
            no_x=x[rows, :0],
            no_weight=weight.T[:0],
        )
        if needs[0]:
            product(a=logits, b=weight, y=dx[rows])
        if needs[1]:
            (add_product if first else product)(a=logits.T, b=x[rows], y=dweight)
    return torch.sum(losses * scale, 0, out=loss), dx, dweight


@weighted_loss.register_fake
def allocate(
    x: Tensor, weight: Tensor, target: Tensor, scale: Tensor, chunk: int | None, needs: list[bool]
) -> tuple[Tensor, Tensor, Tensor]:
    dx = x.new_empty(x.shape if needs[0] else (0,))
    return scale.new_empty(()), dx, x.new_empty(weight.shape if needs[1] else (0,))


def save_gradients(
    ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor, Tensor]
) -> None:
    save(ctx, (), output[1:])


def scale_gradients(ctx: Any, dloss: Tensor) -> tuple[Tensor | None, ...]:
    gradients = ctx.saved_tensors
    # In place if nobody will ask again, since the weight's gradient is the largest array there is.
    # torch.compile finds that out by itself.
    if unwatched(gradients) and not torch._C._autograd._get_current_graph_task_keep_graph():
        torch._foreach_mul_(gradients, dloss.to(gradients[0].dtype))  # twice as fast as `mul_`
    else:
        gradients = [each * dloss for each in gradients]
    needs_x, needs_weight = ctx.needs_input_grad[:2]
    return gradients[0] if needs_x else None, gradients[1] if needs_weight else None


weighted_loss.register_autograd(backward_pass(scale_gradients), setup_context=save_gradients)


@torch.library.custom_op("heddle::token_losses", mutates_args=())
def token_losses(x: Tensor, weight: Tensor, target: Tensor, chunk: int | None) -> Tensor:
    """Each token's loss. Its backward pass computes the logits again."""
    losses = x.new_empty(x.shape[0], dtype=wide(x.dtype))
    loss_alone(x.dtype)(x=x, weight=weight, target=checked(target, weight.shape[0]), losses=losses)
    return losses


@token_losses.register_fake
def _(x: Tensor, weight: Tensor, target: Tensor, chunk: int | None) -> Tensor:
    return x.new_empty(x.shape[0], dtype=wide(x.dtype))


def save_inputs(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:3])
    ctx.chunk = inputs[3]


def recompute(ctx: Any, dlosses: Tensor) -> tuple[Tensor | None, ...]:
    needs = list(ctx.needs_input_grad[:2])
    _, dx, dweight = weighted_loss(*ctx.saved_tensors, dlosses.contiguous(), ctx.chunk, needs)
    return dx if needs[0] else None, dweight if needs[1] else None


token_losses.register_autograd(backward_pass(recompute), setup_context=save_inputs)


def linear_cross_entropy(
    x: Tensor,
    weight: Tensor,
    target: Tensor,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    chunk: int | None = None,
) -> Tensor:
    """`cross_entropy(x @ weight.T, target)`, for x of shape (..., k) and integer targets (...).

    The loss is float32, or float64 for such an x. The reduction is "mean", "sum" or "none". With
    gradients, the logits of `chunk` tokens are held at a time.
    """
    rows, weight = prepared(x, weight=weight)
    if target.shape != x.shape[:-1] or target.dtype not in (torch.int32, torch.int64):
        raise refusal(
            "target",
            f"it is {target.dtype} of shape {tuple(target.shape)}, but must be int64 or int32 of "
            f"shape {tuple(x.shape[:-1])}",
        )
    check_device("target", target, x)
    if reduction not in ("mean", "sum", "none"):
        raise refusal("reduction", f"it is {reduction!r}, but must be 'mean', 'sum' or 'none'")
    if chunk is not None and chunk < 1:
        raise refusal("chunk", f"it is {chunk}, but must be at least 1")

    counted = (target != ignore_index).reshape(-1)
    classes = torch.where(counted, target.reshape(-1), 0)
    scale = counted.to(wide(rows.dtype))
    if reduction == "mean":
        scale = scale / scale.sum().clamp(min=1)

    # Making the gradients along with the loss saves a GEMM of four. That needs each token's share
    # in advance, and in float16 they would underflow before a GradScaler's factor arrived.
    loss: Tensor
    if reduction != "none" and rows.dtype != torch.float16 and needs_backward(rows, weight):
        needs = [rows.requires_grad, weight.requires_grad]
        loss = weighted_loss(rows, weight, classes, scale, chunk, needs)[0]
    else:
        loss = token_losses(rows, weight, classes, chunk) * scale
        loss = loss.view(target.shape) if reduction == "none" else loss.sum()
    # As in PyTorch, the mean of nothing is NaN.
    return torch.where(counted.any(), loss, torch.nan) if reduction == "mean" else loss
