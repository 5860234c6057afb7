"""The gated MLP of Llama and its kin. All its element-wise work is done inside its GEMMs."""

import functools
from typing import Any

import torch
from torch import Tensor

from ..description import Description, gemm
from . import _operator
from ._layers import (
    ACTIVATIONS,
    backward_pass,
    check_activation,
    like_input,
    needs_backward,
    prepared,
    product,
    save,
)


@functools.cache
def gating(activation: str, training: bool) -> Description:
    g, u = "matmul(x, transpose(gate))", "matmul(x, transpose(up))"
    hidden = f"hidden = {ACTIVATIONS[activation].value.format(g)} * {u}"
    return gemm(f"{hidden}, g = {g}, u = {u}" if training else hidden)


@functools.cache
def gating_backward(activation: str) -> _operator.Operator:
    value, slope = (text.format("g") for text in ACTIVATIONS[activation])
    dhidden = "matmul(dy, down)"
    return _operator.gemm(f"dg = {dhidden} * u * ({slope}), du = {dhidden} * {value}")


projection = gemm("y = matmul(hidden, transpose(down))")
input_gradient = _operator.gemm("dx = matmul(dg, gate) + matmul(du, up)")


def forward(
    x: Tensor, gate: Tensor, up: Tensor, down: Tensor, activation: str, training: bool
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The output, the hidden layer, and the two products that made it: empty, but in training."""
    outputs = gating(activation, training)(x=x, gate=gate, up=up)
    hidden, g, u = outputs if training else (outputs, x.new_empty(0), x.new_empty(0))
    return projection(hidden=hidden, down=down), hidden, g, u


operator = torch.library.custom_op("heddle::gated_mlp", forward, mutates_args=())


@operator.register_fake
def _(
    x: Tensor, gate: Tensor, up: Tensor, down: Tensor, activation: str, training: bool
) -> tuple[Tensor, ...]:
    hidden = x.shape[0], gate.shape[0]
    saved = hidden if training else (0,)
    return tuple(map(x.new_empty, [(x.shape[0], down.shape[0]), hidden, saved, saved]))


def set_up(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    ctx.activation = inputs[4]
    save(ctx, inputs[:4], output[1:])


def gradients(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
    x, gate, up, down, hidden, g, u = ctx.saved_tensors
    needs_x, needs_gate, needs_up, needs_down = ctx.needs_input_grad[:4]
    dy = dy.contiguous()
    dg, du = gating_backward(ctx.activation)(dy=dy, down=down, g=g, u=u)
    return (
        input_gradient(dg=dg, gate=gate, du=du, up=up) if needs_x else None,
        product(a=dg.T, b=x) if needs_gate else None,
        product(a=du.T, b=x) if needs_up else None,
        product(a=dy.T, b=hidden) if needs_down else None,
    )


operator.register_autograd(backward_pass(gradients), setup_context=set_up)


def gated_mlp(
    x: Tensor, gate: Tensor, up: Tensor, down: Tensor, activation: str = "silu"
) -> Tensor:
    """`(activation(x @ gate.T) * (x @ up.T)) @ down.T`, for x of shape (..., k).

    The weights have the shapes that `torch.nn.Linear` gives them. The activations are `linear`'s.
    """
    check_activation(activation)
    rows, gate, up, down = tensors = prepared(x, gate=gate, up=up, down=down)
    run = forward if _operator.unwatched(tensors) else operator
    y = run(rows, gate, up, down, activation, needs_backward(*tensors))[0]
    return like_input(y, x)
