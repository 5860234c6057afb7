#!/usr/bin/env python3
"""Times the PyTorch layers, forward and backward in bf16, beside torch.compile of PyTorch's own.

Each is checked against float32 first. Then all are captured in CUDA graphs, and replayed in turn.
"""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from python_timing import graph_timer, medians
from torch import Tensor

import heddle.torch

WIDTH, QKV, HIDDEN = 4096, 6144, 14336  # Llama-3-8B
TOKENS = (1, 16, 300, 2048)
LOSS_SHAPE = (8192, 128256, 2048)  # tokens, classes, width

Model = Callable[..., Sequence[Tensor]]
Step = Callable[[], list[Tensor]]


def heddle_block(x: Tensor, attended: Tensor, h: Tensor, *weights: Tensor) -> list[Tensor]:
    """A block without its attention and norms. So each of the three parts has an input."""
    qkv, out, *mlp = weights
    linear = heddle.torch.linear
    return [
        linear(x, qkv),
        linear(attended, out),
        heddle.torch.gated_mlp(h, mlp[0], mlp[1], mlp[2]),
    ]


def torch_block(x: Tensor, attended: Tensor, h: Tensor, *weights: Tensor) -> list[Tensor]:
    """It takes gate and up as two weights, or joined into one."""
    qkv, out, *first, down = weights
    products = [F.linear(h, weight) for weight in first]
    g, u = products if len(products) == 2 else products[0].chunk(2, -1)
    return [F.linear(x, qkv), F.linear(attended, out), F.linear(F.silu(g) * u, down)]


def heddle_loss(x: Tensor, weight: Tensor, target: Tensor) -> list[Tensor]:
    return [heddle.torch.linear_cross_entropy(x, weight, target)]


def torch_loss(x: Tensor, weight: Tensor, target: Tensor) -> list[Tensor]:
    return [F.cross_entropy(F.linear(x, weight).float(), target)]


def drawn(rows: int, columns: int, is_weight: bool = False) -> Tensor:
    return (
        torch.randn(rows, columns, device="cuda") / (columns**0.5 if is_weight else 1)
    ).bfloat16()


def step_of(model: Model, inputs: Sequence[Tensor], gradients: Sequence[Tensor]) -> Step:
    """A function that gives the model's outputs, and then its inputs' gradients."""

    def step() -> list[Tensor]:
        leaves = [each.detach().requires_grad_(each.is_floating_point()) for each in inputs]
        outputs = model(*leaves)
        trained = [each for each in leaves if each.requires_grad]
        found = torch.autograd.grad(outputs, trained, gradients)
        return [each.detach() for each in outputs] + list(found)

    return step


def in_float(tensors: Sequence[Tensor]) -> list[Tensor]:
    return [each.float() if each.is_floating_point() else each for each in tensors]


def block_steps(tokens: int) -> dict[str, Step]:
    activations = [drawn(tokens, WIDTH) for _ in range(3)]
    shapes = (QKV, WIDTH), (WIDTH, WIDTH), (HIDDEN, WIDTH), (HIDDEN, WIDTH), (WIDTH, HIDDEN)
    inputs = activations + [drawn(*shape, is_weight=True) for shape in shapes]
    joined = [*inputs[:5], torch.cat(inputs[5:7]), inputs[7]]
    gradients = [drawn(tokens, width) for width in (QKV, WIDTH, WIDTH)]
    torch.compiler.reset()
    compiled = torch.compile(torch_block, dynamic=False)
    return {
        "exact": step_of(torch_block, in_float(inputs), in_float(gradients)),
        "Heddle": step_of(heddle_block, inputs, gradients),
        "torch.compile": step_of(compiled, inputs, gradients),
        "torch.compile, gate and up joined": step_of(compiled, joined, gradients),
    }


def loss_steps() -> dict[str, Step]:
    tokens, classes, width = LOSS_SHAPE
    target = torch.randint(classes, (tokens,), device="cuda")
    inputs = [drawn(tokens, width), drawn(classes, width, is_weight=True), target]
    gradients = [torch.ones((), device="cuda")]
    return {
        "exact": step_of(torch_loss, in_float(inputs), gradients),
        "Heddle": step_of(heddle_loss, inputs, gradients),
        "torch.compile": step_of(torch.compile(torch_loss, dynamic=False), inputs, gradients),
    }


def check(step: Step, exact: Step) -> None:
    errors = [(a - b).norm() / b.norm() for a, b in zip(step(), exact(), strict=True)]
    error = torch.stack(errors).max().item()
    print(f"  worst relative error {error:.1e}")
    if not error < 0.01:
        raise SystemExit("The result is wrong.")


def extra_megabytes(step: Step) -> float:
    """The peak memory, beyond the inputs and what the step returns."""
    step()
    torch.cuda.reset_peak_memory_stats()
    results = step()
    extra = torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated()
    del results
    return extra / 1e6


def compare(title: str, steps: dict[str, Step]) -> None:
    print(title)
    check(steps["Heddle"], steps.pop("exact"))
    memories = [extra_megabytes(step) for step in steps.values()]
    times = medians([graph_timer(step) for step in steps.values()])
    for name, median, memory in zip(steps, times, memories, strict=True):
        print(f"  {name}: {median:.0f} µs, {median / times[0]:.2f} of Heddle's; {memory:.0f} MB")


def main() -> None:
    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    with heddle.torch.precompile():
        block_steps(TOKENS[-1])["Heddle"]()
        loss_steps()["Heddle"]()
    for tokens in TOKENS:
        compare(f"block, {tokens} tokens", block_steps(tokens))
    compare(f"linear_cross_entropy, {LOSS_SHAPE}", loss_steps())


if __name__ == "__main__":
    main()
