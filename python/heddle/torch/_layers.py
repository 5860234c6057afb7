"""What the layers share: activations, autocast, leading dimensions, and a plain product."""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..binding import refusal
from ..errors import Error
from ._operator import gemm


class Activation(NamedTuple):
    """A function and its derivative, as texts in which {0} stands for the argument."""

    value: str
    slope: str


# gelu_tanh(h) is h sigmoid(CUBIC).
A, B = math.sqrt(8 / math.pi), 0.044715 * math.sqrt(8 / math.pi)
CUBIC = f"{{0}} * ({A} + {B} * {{0}} * {{0}})"

ACTIVATIONS = {
    "relu": Activation("relu({0})", "where({0} > 0, 1, 0)"),
    "sigmoid": Activation("sigmoid({0})", "sigmoid({0}) * (1 - sigmoid({0}))"),
    "tanh": Activation("tanh({0})", "1 - tanh({0}) * tanh({0})"),
    "silu": Activation("silu({0})", "sigmoid({0}) * (1 + {0} * (1 - sigmoid({0})))"),
    # The normal distribution, which is gelu(h) / h, plus h times its density.
    "gelu": Activation(
        "gelu({0})",
        "where(abs({0}) < 1e-30, 0.5, gelu({0}) / {0})"
        f" + {1 / math.sqrt(2 * math.pi)} * {{0}} * exp(-0.5 * {{0}} * {{0}})",
    ),
    "gelu_tanh": Activation(
        "gelu_tanh({0})",
        f"sigmoid({CUBIC}) * (1 + (1 - sigmoid({CUBIC}))"
        f" * {{0}} * ({A} + {3 * B} * {{0}} * {{0}}))",
    ),
}

# Backward passes are made of operators, so that torch.compile can trace them.
product = gemm("y = matmul(a, b)")


def check_activation(name: str) -> None:
    if name not in ACTIVATIONS:
        raise refusal("activation", f"it is {name!r}, but must be one of {', '.join(ACTIVATIONS)}")


def check_device(name: str, tensor: Tensor, x: Tensor) -> None:
    if tensor.device != x.device:
        raise refusal(name, f"it is on {tensor.device}, but `x` is on {x.device}")


def autocast(tensor: Tensor, dtype: torch.dtype) -> Tensor:
    """As in PyTorch, doubles stay."""
    return tensor.to(dtype) if tensor.is_floating_point() and tensor.itemsize < 8 else tensor


def check_stack(name: str, stack: Tensor, ends: Tensor) -> None:
    """A description would share a single matrix among the groups, but its gradient has several."""
    if stack.shape[0] != ends.numel():
        raise refusal(
            name, f"it holds {stack.shape[0]} matrices, but there are {ends.numel()} groups"
        )


def prepared(x: Tensor, rank: int = 2, /, **weights: Tensor) -> list[Tensor]:
    """x with a row for each token, and then the weights, which must have `rank` dimensions.
    Autocast, if it is on, casts them."""
    device_type = "cuda" if x.is_cuda else "cpu"
    if torch.is_autocast_enabled(device_type):
        dtype = torch.get_autocast_dtype(device_type)
        x = autocast(x, dtype)
        weights = {name: autocast(weight, dtype) for name, weight in weights.items()}
    if not x.is_floating_point() or x.itemsize < 2:
        raise refusal("x", f"it is {x.dtype}, but a layer takes floats of 16, 32 or 64 bits")
    for name, weight in weights.items():
        check_device(name, weight, x)
        if weight.dtype != x.dtype:
            raise refusal(name, f"it is {weight.dtype}, but `x` is {x.dtype}")
        if weight.dim() != rank:
            raise refusal(
                name, f"its shape is {tuple(weight.shape)}, but a weight has {rank} dimensions"
            )
    return [as_rows(x), *weights.values()]


def as_rows(x: Tensor) -> Tensor:
    """A view of x whose leading dimensions are joined into one."""
    if x.dim() == 2:
        return x
    if x.dim() == 0:
        raise refusal("x", "it has no dimension, but needs at least one")
    steps = [(x.size(axis), x.stride(axis)) for axis in range(x.dim() - 1) if x.size(axis) != 1]
    for (_, outer), (size, inner) in itertools.pairwise(steps):
        if outer != size * inner and x.numel() > 0:
            raise refusal(
                "x",
                f"its strides {x.stride()} are no layout: its rows must be evenly spaced, "
                "and Heddle makes no copy",
            )
    return x.view(math.prod(x.shape[:-1]), x.shape[-1])


def like_input(y: Tensor, x: Tensor) -> Tensor:
    """Rows of output, with the leading dimensions that `as_rows` took from x."""
    return y if x.dim() == 2 else y.view(*x.shape[:-1], y.shape[1])


def needs_backward(*tensors: Tensor | None) -> bool:
    return torch.is_grad_enabled() and any(
        each is not None and each.requires_grad for each in tensors
    )


def backward_pass(
    gradients: Callable[[Any, Tensor], tuple[Tensor | None, ...]],
) -> Callable[..., Any]:
    """An operator's backward function, from one that takes its first output's gradient and gives
    those of its first inputs. The other outputs are there only to be saved."""

    def backward(ctx: Any, gradient: Tensor | None, *_: None) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise Error("heddle: the layers have no second derivative, which create_graph asks for")
        found = () if gradient is None else gradients(ctx, gradient)
        return found + (None,) * (len(ctx.needs_input_grad) - len(found))

    return backward


def save(ctx: Any, inputs: tuple[Tensor, ...], extra_outputs: tuple[Tensor, ...]) -> None:
    """Keeps tensors for the backward pass. The extra outputs get no gradient, not even zeros."""
    ctx.save_for_backward(*inputs, *extra_outputs)
    ctx.mark_non_differentiable(*extra_outputs)
    ctx.set_materialize_grads(False)
