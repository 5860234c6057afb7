"""Heddle for PyTorch: any description as an operator, and three layers that have a backward pass.

All work under `torch.compile(fullgraph=True)` and in CUDA graphs.
"""

import contextlib
from collections.abc import Iterator

import torch

from .. import cache
from ._cross_entropy import linear_cross_entropy
from ._gated_mlp import gated_mlp
from ._linear import linear
from ._operator import Operator, gemm

__all__ = ["Operator", "gated_mlp", "gemm", "linear", "linear_cross_entropy", "precompile"]


@contextlib.contextmanager
def precompile(jobs: int | None = None) -> Iterator[None]:
    """`heddle.precompile`, for backward passes too, which PyTorch would run on threads of its own.

    The gradients that such a pass leaves mean nothing: clear them.
    """
    with cache.precompile(jobs), torch.autograd.set_multithreading_enabled(False):
        yield
