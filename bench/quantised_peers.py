"""How python_quantised.py calls its peers. Each gets the layouts that it prefers, beforehand.

A peer takes a list of copies of Heddle's operands, and gives its ways to compute, by name.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

Operands = dict[str, Tensor]


class Way(NamedTuple):
    """One way to compute."""

    steps: list[Callable[[], Tensor]]  # One for each copy.
    rows: Tensor | slice = slice(None)  # Those of its result that are no padding.
    tolerance: float = 0.01  # In norm.


Lazy = Callable[[], Tensor]
Peer = Callable[[list[Operands], Lazy], dict[str, Way]]  # It also gets the dequantised weights.


def cublaslt(copies: list[Operands], weights: Lazy) -> dict[str, Way]:
    x = copies[0]["x"]
    wide = [weights().to(x.dtype, copy=True).T for _ in copies]
    return {"cuBLASLt": Way([functools.partial(torch.mm, x, each) for each in wide])}


def humming(copies: list[Operands], weights: Lazy) -> dict[str, Way]:
    """It quantises the weights again, to the same format, so its result is only near."""
    from humming.layer import HummingLayer
    from humming.tune import get_heuristics_config

    x = copies[0]["x"]
    wide = weights().to(x.dtype)
    (n, k), m = wide.shape, len(x)
    layers = []
    for _ in copies:
        config = {"dtype": "int4", "group_size": 128}
        with x.device:
            layer = HummingLayer(shape_n=n, shape_k=k, weight_config=config, torch_dtype=x.dtype)
        layer.load_from_unquantized(wide)
        layer.transform()
        layers.append(layer)

    # Left to itself it would compile this whole table, and then run the same entry.
    meta = layers[0].humming_metas[""]
    usual = next(each for low, high, each in get_heuristics_config(meta) if low < m <= high)
    early = get_heuristics_config(meta, shape_m=m) | {"use_pdl": True}

    def way(**settings: Any) -> Way:
        return Way([functools.partial(each, x, **settings) for each in layers], tolerance=0.15)

    return {
        "Humming": way(tuning_config=usual),
        "Humming with PDL": way(tuning_config=early, use_pdl=True),
    }


def padded(ends: Tensor, multiple: int) -> tuple[Tensor, Tensor]:
    """With each group padded to a multiple: where each row goes, and each place's group or -1."""
    sizes = ends.diff(prepend=ends.new_zeros(1)).long()
    padding = -sizes % multiple
    group = torch.repeat_interleave(sizes)
    places = torch.arange(len(group), device=ends.device) + (padding.cumsum(0) - padding)[group]
    groups = ends.new_full((len(group) + int(padding.sum()),), -1)
    return places, groups.index_put((places,), group.int())


def deep_gemm(copies: list[Operands], weights: Lazy) -> dict[str, Way]:
    """Its kernels are compiled for n and k. Groups are in its contiguous layout."""
    import deep_gemm
    from deep_gemm.utils import layout

    x, sx = copies[0]["x"], copies[0]["sx"]
    product, groups = deep_gemm.fp8_gemm_nt, []
    rows: Tensor | slice = slice(None)
    if "ends" in copies[0]:
        rows, group = padded(copies[0]["ends"], layout.get_mk_alignment_for_contiguous_layout())
        product, groups = deep_gemm.m_grouped_fp8_gemm_nt_contiguous, [group]
        x, sx = (
            each.new_zeros(len(group), each.shape[1]).index_put((rows,), each)
            for each in (x.view(torch.uint8), sx)
        )
        x = x.view(torch.float8_e4m3fn)
    # It takes columns that are aligned to 16 bytes as they are. Its get_mn_major_tma_aligned_tensor
    # must not be applied to them: that returns a view which does not keep their memory alive.
    sx = sx.new_zeros(sx.shape[1], -(-len(sx) // 4) * 4).T[: len(sx)].copy_(sx)

    def plain(copy: Operands) -> Tensor:
        y = x.new_empty(len(x), copy["w"].shape[-1], dtype=torch.bfloat16)
        product((x, sx), (copy["w"].mT, copy["sw"].mT), y, *groups, compiled_dims="nk")
        return y

    def early(copy: Operands) -> Tensor:
        before = deep_gemm.get_pdl()
        deep_gemm.set_pdl(True)
        try:
            return plain(copy)
        finally:
            deep_gemm.set_pdl(before)

    return {
        name: Way([functools.partial(step, each) for each in copies], rows)
        for name, step in {"DeepGEMM": plain, "DeepGEMM with PDL": early}.items()
    }
