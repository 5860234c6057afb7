"""A gated MLP whose hidden layer is shared out among processes, checked against a single one.

torchrun --standalone --nproc-per-node=gpu examples/python/tensor_parallel.py
torchrun --standalone --nproc-per-node=2 examples/python/tensor_parallel.py --device=cpu
"""

import argparse
import os
from collections.abc import Callable
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

import heddle.torch


def summed(share: Tensor) -> Tensor:
    total = share.clone(memory_format=torch.contiguous_format)
    dist.all_reduce(total)
    return total


class Spread(torch.autograd.Function):
    """Every process uses the same input, so its gradient is the sum of theirs."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        return x

    @staticmethod
    def backward(ctx: Any, dx: Tensor) -> Tensor:
        return summed(dx)


class Collect(torch.autograd.Function):
    """The output is the sum of the processes' shares, each of which gets its whole gradient."""

    @staticmethod
    def forward(ctx: Any, y: Tensor) -> Tensor:
        return summed(y)

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> Tensor:
        return dy


spread: Callable[[Tensor], Tensor] = Spread.apply
collect: Callable[[Tensor], Tensor] = Collect.apply


def parallel_mlp(x: Tensor, gate: Tensor, up: Tensor, down: Tensor) -> Tensor:
    """Takes this process's shares of the weights. It communicates once in each direction."""
    return collect(heddle.torch.gated_mlp(spread(x), gate, up, down))


def own_shares(gate: Tensor, up: Tensor, down: Tensor) -> list[Tensor]:
    """Some of the hidden units: rows of gate and up, and columns of down. All are views."""
    splits = (gate, 0), (up, 0), (down, 1)
    return [
        each.tensor_split(dist.get_world_size(), axis)[dist.get_rank()] for each, axis in splits
    ]


def output_and_gradients(mlp: Any, inputs: list[Tensor], dy: Tensor) -> list[Tensor]:
    inputs = [each.detach().requires_grad_() for each in inputs]
    y = mlp(*inputs)
    return [y, *torch.autograd.grad(y, inputs, dy)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    device = parser.parse_args().device
    dtype, tolerance = (torch.bfloat16, 2e-2) if device == "cuda" else (torch.float32, 1e-5)
    if device == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    dist.init_process_group("nccl" if device == "cuda" else "gloo")

    torch.manual_seed(0)  # Each process draws the same.
    width, hidden = 256, 689
    shapes = (2, 50, width), (2, 50, width), (hidden, width), (hidden, width), (width, hidden)
    x, dy, *weights = (torch.randn(shape).to(device, dtype) / 4 for shape in shapes)

    with heddle.torch.precompile():  # The first process to ask compiles, and the others wait.
        output_and_gradients(heddle.torch.gated_mlp, [x, *weights], dy)
    y, dx, *dweights = output_and_gradients(heddle.torch.gated_mlp, [x, *weights], dy)
    alone = [y, dx, *own_shares(*dweights)]
    together = output_and_gradients(parallel_mlp, [x, *own_shares(*weights)], dy)

    errors = [(a - b).norm() / b.norm() for a, b in zip(together, alone, strict=True)]
    error = torch.stack(errors).max().item()
    print(
        f"rank {dist.get_rank()}: the output and gradients differ from one process's by {error:.1e}"
    )
    dist.destroy_process_group()
    if not error <= tolerance:
        raise SystemExit(f"That is more than {tolerance}.")


if __name__ == "__main__":
    main()
