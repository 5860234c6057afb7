"""A mixture of experts, each of which is a gated MLP.

A *slot* is one choice of one token: number `token * choices + choice`. The GEMMs have a row for
each slot, sorted by expert. The first gathers its tokens, and the second scatters its rows back to
the order of the slots, where each token's are summed.
"""

import functools
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..binding import refusal
from ..declarations import per_row, row_groups
from ..description import Description, gemm
from . import _operator
from ._grouped_mm import grouped_mm
from ._layers import (
    ACTIVATIONS,
    backward_pass,
    check_activation,
    check_device,
    check_stack,
    needs_backward,
    prepared,
    save,
)


class Routing(NamedTuple):
    """The tokens' choices, sorted by expert. Each field is an int32 vector."""

    ends: Tensor
    """Where each expert's rows end."""
    token: Tensor
    """Each row's token."""
    slot: Tensor
    """Each row's place among all the choices."""


def route(chosen: Tensor, experts: int) -> Routing:
    """Sorts the choices for `expert_mlp`, without waiting for the GPU.

    `chosen` has the shape (..., choices), as from `topk`, and holds numbers in [0, experts).
    """
    if chosen.dtype not in (torch.int32, torch.int64) or chosen.dim() == 0:
        raise refusal("chosen", "it must be int32 or int64, with a last dimension of choices")
    torch._assert_async(
        ((chosen >= 0) & (chosen < experts)).all(), "`chosen`: it must be an expert's number"
    )
    # A radix sort makes a pass for each byte of its keys.
    keys = chosen.flatten().to(torch.int16 if experts < 2**15 else torch.int32)
    keys, order = keys.sort(stable=True)
    numbers = torch.arange(experts, dtype=keys.dtype, device=keys.device)
    slot = order.int()
    ends = torch.searchsorted(keys, numbers, right=True, out_int32=True)
    return Routing(ends, slot // chosen.shape[-1], slot)


@functools.cache
def gating(activation: str, training: bool) -> Description:
    g, u = (f"matmul(x[token], transpose({weight}), ends)" for weight in ("gate", "up"))
    hidden = f"hidden = {ACTIVATIONS[activation].value.format(g)} * {u}"
    return gemm(f"{hidden}, g = {g}, u = {u}" if training else hidden, ends=row_groups())


@functools.cache
def gating_backward(activation: str, share_type: torch.dtype) -> _operator.Operator:
    value, slope = (text.format("g") for text in ACTIVATIONS[activation])
    z = "matmul(dy[token], down, ends)"
    return _operator.gemm(
        f"dg = {z} * share * u * ({slope}), du = {z} * share * {value}, "
        f"weighted = {value} * u * share, dshare = sum({z} * {value} * u)",
        ends=row_groups(),
        share=per_row(),
        dshare=per_row(share_type),
    )


projection = gemm(
    "y[slot] = matmul(hidden, transpose(down), ends) * share", ends=row_groups(), share=per_row()
)
input_gradient = _operator.gemm(
    "dx[slot] = matmul(dg, gate, ends) + matmul(du, up, ends)", ends=row_groups()
)


def forward(
    x: Tensor,
    gate: Tensor,
    up: Tensor,
    down: Tensor,
    shares: Tensor,
    ends: Tensor,
    token: Tensor,
    slot: Tensor,
    activation: str,
    training: bool,
) -> tuple[Tensor, Tensor, Tensor]:
    """The output, and the two products that made the hidden layer: empty, but in training."""
    share = shares.flatten().index_select(0, slot)
    outputs = gating(activation, training)(x=x, token=token, gate=gate, up=up, ends=ends)
    hidden, g, u = outputs if training else (outputs, x.new_empty(0), x.new_empty(0))
    y = x.new_empty(*shares.shape, down.shape[1])
    projection(y=y.flatten(0, 1), slot=slot, hidden=hidden, down=down, ends=ends, share=share)
    return y.sum(1, dtype=y.dtype), g, u


operator = torch.library.custom_op("heddle::expert_mlp", forward, mutates_args=())


@operator.register_fake
def _(
    x: Tensor, gate: Tensor, up: Tensor, down: Tensor, shares: Tensor, *rest: Any
) -> tuple[Tensor, ...]:
    saved = (shares.numel(), gate.shape[1]) if rest[-1] else (0,)
    return tuple(map(x.new_empty, [(x.shape[0], down.shape[1]), saved, saved]))


def set_up(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    ctx.activation = inputs[8]
    save(ctx, inputs[:8], output[1:])


def gradients(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
    x, gate, up, down, shares, ends, token, slot, g, u = ctx.saved_tensors
    needs_x, needs_gate, needs_up, needs_down = ctx.needs_input_grad[:4]
    dy, share = dy.contiguous(), shares.flatten().index_select(0, slot)
    dg, du, weighted, dshare = gating_backward(ctx.activation, share.dtype)(
        dy=dy, token=token, down=down, ends=ends, share=share, g=g, u=u
    )
    dx = None
    if needs_x:
        dx = x.new_empty(len(slot), x.shape[1])
        input_gradient(dx=dx, slot=slot, dg=dg, gate=gate, du=du, up=up, ends=ends)
        dx = dx.view(*shares.shape, x.shape[1]).sum(1, dtype=x.dtype)
    # The weights' gradients sum over the rows, and no GEMM gathers along k.
    rows = x.index_select(0, token) if needs_gate or needs_up else x
    return (
        dx,
        grouped_mm(dg.T, rows, ends) if needs_gate else None,
        grouped_mm(du.T, rows, ends) if needs_up else None,
        grouped_mm(dy.index_select(0, token).T, weighted, ends) if needs_down else None,
        torch.empty_like(share).index_put((slot,), dshare[:, 0]).view(shares.shape),
    )


operator.register_autograd(backward_pass(gradients), setup_context=set_up)


def expert_mlp(
    x: Tensor,
    gate: Tensor,
    up: Tensor,
    down: Tensor,
    routing: Routing,
    shares: Tensor,
    activation: str = "silu",
) -> Tensor:
    """For each token of x, the sum of its experts' `gated_mlp`, weighted by its `shares`.

    The weights are `gated_mlp`'s, stacked along a first dimension of experts. `routing` is what
    `route` made of the choices, and `shares` has their shape: (..., choices) for x's (..., k).
    """
    check_activation(activation)
    rows, gate, up, down = prepared(x, 3, gate=gate, up=up, down=down)
    for name, stack in (("gate", gate), ("up", up), ("down", down)):
        check_stack(name, stack, routing.ends)
    check_device("shares", shares, x)
    if shares.dim() != x.dim() or shares.shape[:-1] != x.shape[:-1]:
        raise refusal("shares", f"its shape is {tuple(shares.shape)}, but x's is {tuple(x.shape)}")
    if not shares.is_floating_point():
        raise refusal("shares", f"it is {shares.dtype}, but must be a float")
    check_device("routing", routing.slot, x)
    if routing.slot.numel() != shares.numel():
        raise refusal(
            "routing", f"it has {routing.slot.numel()} choices, but `shares` has {shares.numel()}"
        )
    tensors = rows, gate, up, down, shares.reshape(rows.shape[0], shares.shape[-1]), *routing
    run = forward if _operator.unwatched(tensors) else operator
    y: Tensor = run(*tensors, activation, needs_backward(*tensors))[0]
    return y.view(*x.shape[:-1], down.shape[1])
