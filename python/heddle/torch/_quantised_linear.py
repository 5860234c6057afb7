"""A linear layer on the quantised weights of a checkpoint, for inference."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..binding import refusal
from ..declarations import ELEMENTS, SPELLINGS, matrix, per_block
from ._checkpoints import Config, count, dense, read
from ._layers import check_device, like_input, prepared
from ._operator import Operator, gemm

WIDE_TYPES = (torch.float16, torch.bfloat16)
LARGEST_E4M3 = 448
LEAST_RANGE = 1e-4  # Of a block of activations, so that one of zeros has a scale too.


@functools.cache
def operator_for(
    element: str, block: int, zero: str, has_bias: bool, dtype: torch.dtype
) -> Operator:
    """The weights are n x k. The zero is a number, "zeros" for that operand, or "" for none."""
    left = "x * x_scales" if element == "e4m3" else "x"
    right = f"(transpose(weight) - {zero})" if zero else "transpose(weight)"
    declared = {
        "y": matrix(dtype),
        "weight": matrix(element, "row_major"),
        "scales": per_block(block, 1, "e8m0" if element == "e2m1" else None, "row_major"),
    }
    if element == "e4m3":
        declared["x_scales"] = per_block(1, block, layout="col_major")
        declared["scales"] = per_block(block, 128, layout="row_major")
    if zero == "zeros":
        declared["zeros"] = per_block(block, 1, element, "row_major")
    return gemm(
        f"y = matmul({left}, {right} * scales){' + bias' if has_bias else ''}", "", **declared
    )


def padded(rows: Tensor, multiple: int) -> Tensor:
    missing = -rows.shape[1] % multiple
    return F.pad(rows, (0, missing)) if missing else rows


def packed(codes: Tensor, bits: int) -> Tensor:
    """Rows of a byte for each code, as Heddle stores them."""
    if bits == 4:
        codes = padded(codes, 2)
        codes = codes[:, ::2] | codes[:, 1::2] << 4
    return codes


def in_fp8(x: Tensor, whole_powers: bool) -> tuple[Tensor, Tensor]:
    """Its values in e4m3, padded, and a scale for each 1 x 128 that makes them fill the range."""
    blocks = padded(x, 128).unflatten(1, (count(x.shape[1], 128), 128)).float()
    scales = blocks.abs().amax(2).clamp(min=LEAST_RANGE) / LARGEST_E4M3
    if whole_powers:
        scales = scales.log2().ceil().exp2()
    values = (blocks / scales[..., None]).to(torch.float8_e4m3fn)
    return values.flatten(1), scales.T.contiguous().T


class QuantisedLinear(nn.Module):
    """`x @ weight.T + bias`, for x of shape (..., k) in float16 or bfloat16.

    It is made from the `tensors` whose names start with `prefix`, as a checkpoint stores them, and
    from the `quantization_config` of its config.json. The formats are GPTQ, AWQ,
    compressed-tensors, MXFP4 and DeepSeek's fp8. It keeps a copy, in Heddle's layout.
    """

    weight: Tensor
    scales: Tensor
    zeros: Tensor | None
    order: Tensor | None
    bias: Tensor | None

    def __init__(self, tensors: Mapping[str, Tensor], config: Config, prefix: str = "") -> None:
        super().__init__()
        weights, bias = read(tensors, config, prefix)
        self.out_features, self.in_features = weights.codes.shape
        self.element, self.whole_powers = weights.element, weights.whole_powers
        bits, device = ELEMENTS[SPELLINGS[self.element]].bits, weights.codes.device
        if bits == 4 and self.in_features % 2:
            raise refusal(prefix + "weight_shape", "with 4 bits, an odd k cannot run")

        # Larger groups repeat their scales, and so need no compilation of their own.
        self.block = math.gcd(weights.group, 128)
        groups = torch.arange(0, self.in_features, self.block) // weights.group
        zero, zeros = "", None
        if weights.zeros is not None:
            zero = str(2 ** (bits - 1))
            if (weights.zeros != int(zero)).any():
                zero, zeros = "zeros", packed(weights.zeros[groups], bits)
        # In PyTorch 2.10, torch.compile miscompiles cutting the padding off x, so fp8 keeps it.
        codes = padded(weights.codes, 128 if self.element == "e4m3" else 1)
        buffers = {
            "weight": packed(codes, bits),
            "scales": weights.scales[groups],
            "zeros": zeros,
            "order": weights.order,
            "bias": bias,
        }
        for name, each in buffers.items():
            if each is None:  # torch.export trips over a buffer that is None.
                setattr(self, name, None)
            else:
                self.register_buffer(name, dense(each.to(device)))
        self.operators = {
            dtype: operator_for(self.element, self.block, zero, bias is not None, dtype)
            for dtype in WIDE_TYPES
        }

    def forward(self, x: Tensor) -> Tensor:
        (rows,) = prepared(x)
        check_device("weight", self.weight, x)
        if rows.dtype not in WIDE_TYPES:
            raise refusal("x", f"it is {x.dtype}, but quantised weights take float16 or bfloat16")
        if rows.shape[1] != self.in_features:
            raise refusal("x", f"it has {rows.shape[1]} features, not {self.in_features}")
        operands = {"x": rows if self.order is None else rows.index_select(1, self.order)}
        if self.element == "e4m3":
            operands["x"], operands["x_scales"] = in_fp8(rows, self.whole_powers)
        if self.zeros is not None:
            operands["zeros"] = self.zeros
        if self.bias is not None:
            operands["bias"] = self.bias
        y = self.operators[rows.dtype](weight=self.weight, scales=self.scales, **operands)
        return like_input(y, x)

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Any:
        """`half()` and the like would round the scales, so they meet them as bytes."""
        dtype = self.scales.dtype
        self.scales = self.scales.view(torch.uint8)
        try:
            return super()._apply(fn, recurse)  # type: ignore[no-untyped-call]
        finally:
            self.scales = self.scales.view(dtype)

    def extra_repr(self) -> str:
        return (
            f"in_features={self.in_features}, out_features={self.out_features}, "
            f"bias={self.bias is not None}, {self.element} in blocks of {self.block}"
        )
