"""Heddle for PyTorch: any description as an operator, and layers that have a backward pass.

All work under `torch.compile(fullgraph=True)` and in CUDA graphs.
"""

import contextlib
from collections.abc import Iterator

import torch

from .. import cache
from ._cross_entropy import linear_cross_entropy
from ._expert_mlp import Routing, expert_mlp, route
from ._gated_mlp import gated_mlp
from ._grouped_mm import grouped_mm
from ._linear import linear
from ._operator import Operator, gemm
from ._quantised_linear import QuantisedLinear

__all__ = [
    "Operator",
    "QuantisedLinear",
    "Routing",
    "expert_mlp",
    "gated_mlp",
    "gemm",
    "grouped_mm",
    "linear",
    "linear_cross_entropy",
    "precompile",
    "route",
]


@contextlib.contextmanager
def precompile(jobs: int | None = None) -> Iterator[None]:
    """`heddle.precompile`, for backward passes too, which PyTorch would run on threads of its own.

    The gradients that such a pass leaves mean nothing: clear them.
    """
    with cache.precompile(jobs), torch.autograd.set_multithreading_enabled(False):
        yield
