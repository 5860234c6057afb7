"""Builds the extension, checks it against PyTorch, and times it beside eager PyTorch.

Usage: python3 examples/pytorch/check.py
"""

import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.utils import cpp_extension

HERE = Path(__file__).resolve().parent
Layer = Callable[[Tensor, Tensor, Tensor], Tensor]

# m, n, k
CHECKED_SHAPES = [(256, 512, 384), (1, 4096, 4096), (127, 125, 61), (0, 8, 8), (8, 8, 0)]
TIMED_SHAPES = [(16, 14336, 4096), (4096, 4096, 4096), (8192, 3072, 768), (2048, 50257, 768)]


def build() -> Layer:
    """Compiles the operator for this machine's GPU, or finds it in PyTorch's cache."""
    major, minor = torch.cuda.get_device_capability()
    arch = "90a" if major == 9 else f"{major}{minor}"
    cpp_extension.load(
        name="heddle_fused_linear",
        sources=[str(HERE / "binding.cpp"), str(HERE / "fused_linear.cu")],
        extra_include_paths=[str(HERE.parents[1] / "include")],
        extra_cflags=["-std=c++20", "-O2"],
        extra_cuda_cflags=["-std=c++20", "-O2", f"-gencode=arch=compute_{arch},code=sm_{arch}"],
        is_python_module=False,
    )
    layer: Layer = torch.ops.heddle.fused_linear
    return layer


def eager(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return torch.nn.functional.gelu(torch.nn.functional.linear(x, weight, bias))


def operands(m: int, n: int, k: int) -> tuple[Tensor, Tensor, Tensor]:
    """Random x, weight and bias, scaled so that the sums stay where GELU is curved."""
    normal = partial(torch.randn, device="cuda", dtype=torch.bfloat16)
    return normal(m, k), normal(n, k) * max(k, 1) ** -0.5, normal(n)


def assert_right(y: Tensor, *inputs: Tensor) -> None:
    """Compares with PyTorch in double, allowing for one rounding to bf16."""
    exact = eager(*(tensor.double() for tensor in inputs))
    torch.testing.assert_close(y.double(), exact, rtol=2**-8, atol=1e-3)


def check_results(layer: Layer) -> None:
    for shape in CHECKED_SHAPES:
        inputs = operands(*shape)
        assert_right(layer(*inputs), *inputs)
    x, weight, bias = operands(96, 80, 96)
    for views in [(x[:, 1:], weight[:, 1:], bias), (x.T, weight[::2], bias[::2])]:
        assert_right(layer(*views), *views)


def check_graph(layer: Layer) -> None:
    """Capture runs on a stream of its own, so this also shows that the current stream is used."""
    x, weight, bias = operands(16, 256, 8192)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = layer(x, weight, bias)
    for _ in range(3):
        x.normal_()
        graph.replay()
        assert_right(y, x, weight, bias)


def check_refusals(layer: Layer) -> None:
    x, weight, bias = operands(8, 16, 32)
    for inputs, cause in [
        ((x, weight.T, bias), "weight [n, k]"),
        ((x.float(), weight, bias), "bfloat16"),
        ((x, weight, bias.cpu()), "one device"),
    ]:
        try:
            layer(*inputs)
        except RuntimeError as error:
            if cause not in str(error):
                raise
        else:
            raise AssertionError(f"a call that breaks '{cause}' was accepted")


def check_backward(layer: Layer) -> None:
    """Whichever input wants a gradient, the forward pass works and the backward pass fails."""
    for position in range(3):
        inputs = operands(8, 16, 32)
        inputs[position].requires_grad_()
        y = layer(*inputs)
        assert_right(y, *inputs)
        try:
            torch.autograd.backward(y.sum())
        except RuntimeError as error:
            if "heddle::fused_linear is not implemented" not in str(error):
                raise
        else:
            raise AssertionError("a backward pass ran, and left gradients missing")


def microseconds(layers: list[Layer], inputs: tuple[Tensor, ...], calls: int = 20) -> list[float]:
    """Each layer's time for a call: the median of five graph replays, taken in turn."""
    graphs = [torch.cuda.CUDAGraph() for _ in layers]
    for graph, layer in zip(graphs, layers, strict=True):
        layer(*inputs)  # cuBLAS sets itself up on its first call, which cannot be captured.
        with torch.cuda.graph(graph):
            for _ in range(calls):
                layer(*inputs)

    def replay(graph: torch.cuda.CUDAGraph) -> float:
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        return float(start.elapsed_time(stop)) * 1000 / calls

    rounds = [[replay(graph) for graph in graphs] for _ in range(5)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("This example needs a GPU, and a PyTorch that was built with CUDA.")
    torch.manual_seed(0)
    layer = build()
    for check in (check_graph, check_results, check_refusals, check_backward):
        check(layer)
        print(f"{check.__name__}: passed")

    print(f"\ngelu(x @ weight.T + bias) in bf16, on {torch.cuda.get_device_name()}")
    print(f"{'m x n x k':<22}{'Heddle µs':>10}{'eager µs':>10}{'speed-up':>10}")
    for shape in TIMED_SHAPES:
        inputs = operands(*shape)
        assert_right(layer(*inputs), *inputs)
        ours, theirs = microseconds([layer, eager], inputs)
        print(
            f"{' x '.join(map(str, shape)):<22}{ours:>10.1f}{theirs:>10.1f}{theirs / ours:>9.2f}x"
        )


if __name__ == "__main__":
    main()
