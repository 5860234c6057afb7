"""What python_quantised.py times: the descriptions, the shapes and the data."""

import functools
import math
import random
from collections.abc import Callable
from typing import NamedTuple

import expert_cases
import torch
from quantised_peers import Lazy, Operands, Peer, cublaslt, deep_gemm, humming
from torch import Tensor

import heddle

BLOCK = 128


class Shape(NamedTuple):
    m: int
    n: int
    k: int
    groups: int = 0  # If there are any, m is their total.

    def __str__(self) -> str:
        return (f"{self.groups}/" if self.groups else "") + f"{self.m}x{self.n}x{self.k}"


class Case(NamedTuple):
    """Random operands. The weights have k contiguous."""

    text: str
    declared: dict[str, heddle.Declaration]
    shared: Operands
    rotated: Operands  # The weights and their scales.
    weights: Lazy  # Dequantised, and n x k.
    exact: Lazy  # In float32.


def scales(shape: tuple[int, ...], size: float, device: str) -> Tensor:
    return (0.5 + torch.rand(shape, device=device)) * size


def fp8(shape: tuple[int, ...], rows: int, size: float, device: str) -> tuple[Tensor, Tensor, Lazy]:
    """Normal values that fill e4m3's range, a scale for each `rows` x 128, and their products."""
    *groups, height, k = shape
    values = torch.empty(shape, dtype=torch.float16, device=device).normal_(std=128)
    values = values.clamp_(-448, 448).to(torch.float8_e4m3fn)
    scale = scales((*groups, height // rows, k // BLOCK), size / 128, device)

    def products() -> Tensor:
        blocks = values.float().view(*groups, height // rows, rows, k // BLOCK, BLOCK)
        return blocks.mul_(scale[..., None, :, None]).view(shape)

    return values, scale, products


def block_scaled(shape: Shape, device: str) -> Case:
    m, n, k, groups = shape
    x, sx, wide = fp8((m, k), 1, 1, device)
    w, sw, weights = fp8((groups, n, k) if groups else (n, k), BLOCK, k**-0.5, device)
    declared = {
        "sx": heddle.per_block(1, BLOCK, layout="col_major"),
        "sw": heddle.per_block(BLOCK, BLOCK, layout="col_major"),
        "y": heddle.matrix("bf16"),
    }
    shared, rotated = {"x": x, "sx": sx.T.contiguous().T}, {"w": w.mT, "sw": sw.mT}
    if not groups:
        text = "y = matmul(x * sx, w * sw)"
        return Case(text, declared, shared, rotated, weights, lambda: wide() @ weights().T)
    ends = expert_cases.uneven_ends(expert_cases.Shape(groups, m, n, k)).to(device)
    return Case(
        "y = matmul(x * sx, w * sw, ends)",
        declared | {"ends": heddle.row_groups()},
        shared | {"ends": ends},
        rotated,
        weights,
        lambda: expert_cases.exact_product(wide(), weights().mT, ends),
    )


def narrow(bits: int, dtype: torch.dtype, shape: Shape, device: str) -> Case:
    """Unsigned weights about the middle of their range, with a scale for each 128 of k."""
    (m, n, k, _), zero = shape, 2 ** (bits - 1)
    x = torch.randn(m, k, dtype=dtype, device=device)
    q = torch.randint(2**bits, (n, k), dtype=torch.uint8, device=device)
    s = scales((k // BLOCK, n), 2 * k**-0.5 / zero, device).to(dtype)
    stored = q[:, ::2] | q[:, 1::2] << 4 if bits == 4 else q

    @functools.cache
    def weights() -> Tensor:
        return q.float().sub_(zero).view(n, -1, BLOCK).mul_(s.T[..., None]).view(n, k)

    return Case(
        f"y = matmul(x, (q - {zero}) * s)",
        {"q": heddle.matrix("u4" if bits == 4 else "uint8"), "s": heddle.per_block(BLOCK, 1)},
        {"x": x},
        {"q": stored.T, "s": s},
        weights,
        lambda: x.float() @ weights().T,
    )


class Workload(NamedTuple):
    """One kind of work on some shapes."""

    make: Callable[[Shape, str], Case]
    peer: Peer
    shapes: list[Shape]
    clauses: str = ""


def drawn_shapes(seed: int, count: int, fewest: int, most: int) -> list[Shape]:
    """Log-uniform: m in that range, and widths from 512 to 32768 in steps of 128. The smaller is at
    most 8192, and there are at least 2^23 weights. The widths depend on the seed alone."""
    generator = random.Random(seed)

    def draw(low: int, high: int, step: int) -> int:
        return step * round(low * math.pow(high / low, generator.random()) / step)

    shapes: list[Shape] = []
    while len(shapes) < count:
        shape = Shape(draw(fewest, most, 1), draw(512, 32768, 128), draw(512, 32768, 128))
        if min(shape.n, shape.k) <= 8192 and shape.n * shape.k >= 2**23:
            shapes.append(shape)
    return shapes


def workloads(seed: int, draws: int) -> dict[str, Workload]:
    def crossed(heights: list[int], widths: list[tuple[int, int]]) -> list[Shape]:
        return [Shape(m, n, k) for n, k in widths for m in heights]

    def experts(shapes: list[expert_cases.Shape]) -> list[Shape]:
        return [Shape(rows, n, k, groups) for groups, rows, n, k in shapes]

    drawn = functools.partial(drawn_shapes, seed, draws)
    deepseek = [(7168, 16384), (4096, 7168), (24576, 1536), (7168, 2048)]
    llama = [(28672, 4096), (4096, 14336), (4096, 4096)]
    four, eight = (functools.partial(narrow, bits, torch.bfloat16) for bits in (4, 8))
    four_f16 = functools.partial(narrow, 4, torch.float16)
    others = experts(expert_cases.drawn_shapes(seed, draws))
    return {
        "4-bit": Workload(four, humming, crossed([1, 16, 64, 256, 2048], llama)),
        "8-bit": Workload(eight, cublaslt, crossed([1, 16, 64], llama[:1])),
        "sm80-4-bit": Workload(four_f16, cublaslt, crossed([1, 16], llama[:1]), "sm80"),
        "fp8": Workload(block_scaled, deep_gemm, crossed([4096], deepseek)),
        "fp8-few-rows": Workload(block_scaled, deep_gemm, crossed([64, 128], deepseek)),
        "fp8-experts": Workload(block_scaled, deep_gemm, experts(expert_cases.EXPERTS)),
        "fp8-experts-few-rows": Workload(block_scaled, deep_gemm, experts(expert_cases.FEW_ROWS)),
        "drawn-4-bit": Workload(four, humming, drawn(1, 8192)),
        "drawn-8-bit": Workload(eight, cublaslt, drawn(1, 64)),
        "drawn-sm80-4-bit": Workload(four_f16, cublaslt, drawn(1, 16), "sm80"),
        "drawn-fp8": Workload(block_scaled, deep_gemm, drawn(129, 8192)),
        "drawn-fp8-few-rows": Workload(block_scaled, deep_gemm, drawn(1, 128)),
        "drawn-fp8-experts": Workload(block_scaled, deep_gemm, others),
    }
