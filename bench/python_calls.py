#!/usr/bin/env python3
"""Measures what the Python package costs the CPU: loading a cached description, and one call."""

import functools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import torch

import heddle
import heddle.torch

TEXT = "y = matmul(x, w)"
SHAPES = [(16, 256, 256), (16, 4096, 4096), (512, 512, 512)]  # m, n, k
CALLS = 200  # Few enough for CUDA's queue, so that the CPU never waits for the GPU.
ROUNDS = 31


def factors(m: int, n: int, k: int) -> tuple[torch.Tensor, torch.Tensor]:
    x, weight = (torch.randn(rows, k, device="cuda", dtype=torch.bfloat16) for rows in (m, n))
    return x, weight.T


def first_call() -> float:
    """Milliseconds from the text to the result, in a process that has only used PyTorch so far."""
    x, w = factors(*SHAPES[0])
    torch.cuda.synchronize()
    start = time.perf_counter()
    heddle.gemm(TEXT)(x=x, w=w)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e3


def microseconds(call: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    return (time.perf_counter() - start) * 1e6 / CALLS


def main() -> None:
    plain, operator = heddle.gemm(TEXT), heddle.torch.gemm(TEXT)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for shape in SHAPES:
        x, w = factors(*shape)
        calls: dict[str, Callable[[], object]] = {
            "torch.mm": functools.partial(torch.mm, x, w),
            "heddle.gemm": functools.partial(plain, x=x, w=w),
            "heddle.torch.gemm": functools.partial(operator, x=x, w=w),
            "heddle.torch.linear": functools.partial(heddle.torch.linear, x, w.T),
        }
        for call in calls.values():
            torch.testing.assert_close(
                call(), (x.double() @ w.double()).bfloat16(), rtol=0.01, atol=0.3
            )
        rounds = [[microseconds(call) for call in calls.values()] for _ in range(ROUNDS)]
        medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
        for name, median in zip(calls, medians, strict=True):
            print(f"{shape} {name}: {median:.1f} µs, {median / medians[0]:.2f} times torch.mm")

    command = [sys.executable, __file__, "--first-call"]
    loads = [float(subprocess.check_output(command)) for _ in range(3)]
    print(f"a cached description's first call: {', '.join(f'{each:.1f}' for each in loads)} ms")


if __name__ == "__main__":
    if "--first-call" in sys.argv:
        print(first_call())
    else:
        main()
