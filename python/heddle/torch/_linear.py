"""A linear layer with its bias and activation, in one kernel."""

import functools
from typing import Any

import torch
from torch import Tensor

from ..binding import refusal
from ..description import Description, gemm
from ._layers import (
    ACTIVATIONS,
    backward_pass,
    check_activation,
    check_device,
    like_input,
    needs_backward,
    prepared,
    product,
    save,
)
from ._operator import unwatched


@functools.cache
def description(has_bias: bool, activation: str | None, with_slope: bool) -> Description:
    h = "(matmul(x, transpose(weight)) + bias)" if has_bias else "matmul(x, transpose(weight))"
    if activation is None:
        return gemm(f"y = {h}")
    value, slope = (text.format(h) for text in ACTIVATIONS[activation])
    return gemm(f"y = {value}, slope = {slope}" if with_slope else f"y = {value}")


def compute(
    x: Tensor, weight: Tensor, bias: Tensor | None, activation: str | None, with_slope: bool
) -> Any:
    operands = {"x": x, "weight": weight} | ({} if bias is None else {"bias": bias})
    return description(bias is not None, activation, with_slope).run(operands)


@torch.library.custom_op("heddle::linear", mutates_args=())
def operator(
    x: Tensor, weight: Tensor, bias: Tensor | None, activation: str | None, training: bool
) -> tuple[Tensor, Tensor]:
    """The output, and the activation's slope. That is empty unless a backward pass needs it."""
    with_slope = training and activation is not None
    outputs = compute(x, weight, bias, activation, with_slope)
    return outputs if with_slope else (outputs, x.new_empty(0))


@operator.register_fake
def _(
    x: Tensor, weight: Tensor, bias: Tensor | None, activation: str | None, training: bool
) -> tuple[Tensor, Tensor]:
    shape = x.shape[0], weight.shape[0]
    return x.new_empty(shape), x.new_empty(shape if training and activation else (0,))


def set_up(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    x, weight, _, ctx.activation, _ = inputs
    save(ctx, (x, weight), output[1:])


def gradients(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
    x, weight, slope = ctx.saved_tensors
    # Autograd may hand over any strides, such as the zeros that follow a sum.
    dh = (dy * slope if ctx.activation else dy).contiguous()
    needs_x, needs_weight, needs_bias = ctx.needs_input_grad[:3]
    dx = product(a=dh, b=weight) if needs_x else None
    dweight = product(a=dh.T, b=x) if needs_weight else None
    return dx, dweight, dh.sum(0) if needs_bias else None


operator.register_autograd(backward_pass(gradients), setup_context=set_up)


def linear(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, activation: str | None = None
) -> Tensor:
    """`activation(x @ weight.T + bias)`, for x of shape (..., k) and a weight of shape (n, k).

    The activation is "relu", "gelu", "gelu_tanh", "silu", "sigmoid", "tanh" or None.
    """
    rows, weight = prepared(x, weight=weight)
    if activation is not None:
        check_activation(activation)
    if bias is not None:
        check_device("bias", bias, x)
        if bias.shape != weight.shape[:1]:
            raise refusal("bias", f"its shape is {tuple(bias.shape)}, not ({weight.shape[0]},)")
    if unwatched((rows, weight, bias)):
        return like_input(compute(rows, weight, bias, activation, False), x)
    y, _ = operator(rows, weight, bias, activation, needs_backward(x, weight, bias))
    return like_input(y, x)
