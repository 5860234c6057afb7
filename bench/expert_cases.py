"""What python_experts.py times: the shapes, the data, and each contender's way to compute."""

import functools
import itertools
import math
import random
from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

import heddle
import heddle.torch
from heddle.torch import Routing


class Shape(NamedTuple):
    """A layer of experts, whose weights are n x k."""

    groups: int
    rows: int  # In all.
    n: int
    k: int

    def __str__(self) -> str:
        return "{}/{}x{}x{}".format(*self)


EXPERTS = [
    Shape(128, 32768, 1536, 2048),
    Shape(128, 32768, 2048, 768),
    Shape(32, 16384, 4096, 7168),
    Shape(8, 8192, 4096, 14336),
]
FEW_ROWS = [each._replace(rows=512) for each in EXPERTS]
LAYER = Shape(128, 32768, 768, 2048)  # 4096 tokens of width 2048, and experts of width 768.
TINY = Shape(16, 64, 24, 32)
CHOICES = 8  # The rows that each token gives.


def drawn_shapes(seed: int, count: int) -> list[Shape]:
    """Log-uniform: 8 to 256 groups, 2048 to 32768 rows, and widths from 512 to 8192 in steps of
    128, with at most 2^30 weights."""
    generator = random.Random(seed)

    def draw(low: int, high: int, step: int) -> int:
        return step * round(low * math.pow(high / low, generator.random()) / step)

    shapes: list[Shape] = []
    while len(shapes) < count:
        shape = Shape(draw(8, 256, 8), draw(2048, 32768, 8), *(draw(512, 8192, 128) for _ in "nk"))
        if shape.groups * shape.n * shape.k <= 2**30:
            shapes.append(shape)
    return shapes


class Case(NamedTuple):
    """One set of random operands, and the ways to compute with them."""

    ours: Callable[[], Tensor]
    peer: Callable[[], Tensor]
    exact: Callable[[], Tensor]  # In float32, a group at a time.
    explain: Callable[[], str]
    operations: int
    input_bytes: int
    peer_exact: Callable[[], Tensor] | None = None  # If the peer computes something else.


def drawn(*shape: int, depth: int = 1) -> Tensor:
    """Normal values, which a sum over `depth` keeps near 1."""
    return torch.empty(shape, dtype=torch.bfloat16).normal_(std=depth**-0.5)


def popularity(groups: int) -> Tensor:
    """Log-normal, and 0 for one group in 16 or at least one."""
    weights = (0.5 * torch.randn(groups)).exp()
    weights[torch.randperm(groups)[: math.ceil(groups / 16)]] = 0
    return weights


def uneven_ends(shape: Shape) -> Tensor:
    group = popularity(shape.groups).multinomial(shape.rows, replacement=True)
    return group.bincount(minlength=shape.groups).cumsum(0).int()


def slots(shape: Shape, ends: Tensor) -> Tensor:
    """A permutation of the rows that rises within each group, as a stable sort by expert gives."""
    group = torch.searchsorted(ends, torch.arange(shape.rows), right=True)
    return group[torch.randperm(shape.rows)].argsort(stable=True).int()


def spans(ends: Tensor) -> list[slice]:
    return [slice(*each) for each in itertools.pairwise([0, *ends.tolist()])]


def exact_product(x: Tensor, w: Tensor, ends: Tensor) -> Tensor:
    return torch.cat([x[rows].float() @ w[i].float() for i, rows in enumerate(spans(ends))])


@functools.cache
def described(text: str, *clauses: str) -> heddle.Description:
    kinds = {"ends": heddle.row_groups(), "spans": heddle.depth_groups()}
    declared = {name: kind for name, kind in kinds.items() if name in text}
    return heddle.gemm(text, " | ".join(filter(None, clauses)), **declared)


def case_of(
    description: heddle.Description,
    operands: dict[str, Tensor],
    shape: Shape,
    peer: Callable[[], Tensor],
    exact: Callable[[], Tensor],
) -> Case:
    return Case(
        lambda: description(**operands),
        peer,
        exact,
        lambda: description.explain(**operands),
        2 * shape.rows * shape.n * shape.k * len(set(description.text.products)),
        sum(each.nbytes for each in operands.values()),
    )


def linear_operands(shape: Shape) -> tuple[Tensor, Tensor, Tensor]:
    weight = drawn(shape.groups, shape.n, shape.k, depth=shape.k)
    return drawn(shape.rows, shape.k), weight.mT, uneven_ends(shape)


def row_product(shape: Shape, clauses: str, x: Tensor, w: Tensor, ends: Tensor) -> Case:
    return case_of(
        described("y = matmul(x, w, ends)", clauses),
        {"x": x, "w": w, "ends": ends},
        shape,
        lambda: torch._grouped_mm(x, w, ends),
        lambda: exact_product(x, w, ends),
    )


def forward(shape: Shape, clauses: str) -> Case:
    return row_product(shape, clauses, *linear_operands(shape))


def input_gradient(shape: Shape, clauses: str) -> Case:
    _, w, ends = linear_operands(shape)
    return row_product(shape, clauses, drawn(shape.rows, shape.n), w.mT, ends)


def weight_gradient(shape: Shape, clauses: str) -> Case:
    dy, x, ends = drawn(shape.rows, shape.n), drawn(shape.rows, shape.k), uneven_ends(shape)
    return case_of(
        described("dw = matmul(transpose(dy), x, spans)", clauses),
        {"dy": dy, "x": x, "spans": ends},
        shape,
        lambda: torch._grouped_mm(dy.T, x, ends),
        lambda: torch.stack([dy[rows].T.float() @ x[rows].float() for rows in spans(ends)]),
    )


def gather(shape: Shape, clauses: str) -> Case:
    """The peer is Heddle itself, on rows that were gathered beforehand."""
    x, w, ends = linear_operands(shape)
    x, token = x[: shape.rows // CHOICES], slots(shape, ends) // CHOICES
    plain = row_product(shape, clauses, x[token], w, ends)
    operands = {"x": x, "token": token, "w": w, "ends": ends}
    description = described("y = matmul(x[token], w, ends)", clauses)
    return case_of(description, operands, shape, plain.ours, plain.exact)


def gated_gather(shape: Shape, clauses: str) -> Case:
    """A layer's first GEMM, beside the same on rows that were gathered beforehand."""
    (x, gate, ends), up = linear_operands(shape), linear_operands(shape)[1]
    x, token = x[: shape.rows // CHOICES], slots(shape, ends) // CHOICES
    rows, weights = x[token], {"gate": gate, "up": up, "ends": ends}
    text = "y = silu(matmul({0}, gate, ends)) * matmul({0}, up, ends)"
    return case_of(
        described(text.format("x[token]"), clauses),
        {"x": x, "token": token, **weights},
        shape,
        lambda: described(text.format("x"), clauses)(x=rows, **weights),
        lambda: F.silu(exact_product(rows, gate, ends)) * exact_product(rows, up, ends),
    )


def scatter(shape: Shape, clauses: str) -> Case:
    """A layer's second GEMM, beside the bare product."""
    x, w, ends = linear_operands(shape)
    plain, slot = row_product(shape, clauses, x, w, ends), slots(shape, ends)
    share, y = torch.rand(shape.rows, 1), x.new_full((shape.rows, shape.n), math.nan)
    return case_of(
        described("y[slot] = matmul(x, w, ends) * share", clauses),
        {"x": x, "w": w, "ends": ends, "share": share, "slot": slot, "y": y},
        shape,
        plain.ours,
        lambda: (plain.exact() * share)[slot.argsort()],
    )._replace(peer_exact=plain.exact)


def equal_groups(shape: Shape, clauses: str) -> Case:
    """The peer is Heddle's own batch. Both are on `sm80`."""
    x, w, _ = linear_operands(shape)
    ends = (1 + torch.arange(shape.groups, dtype=torch.int32)) * (shape.rows // shape.groups)
    batch, members = described("y = matmul(x, w)", "sm80", clauses), x.view(len(w), -1, shape.k)
    return case_of(
        described("y = matmul(x, w, ends)", "sm80", clauses),
        {"x": x, "w": w, "ends": ends},
        shape,
        lambda: batch(x=members, w=w).flatten(0, 1),
        lambda: exact_product(x, w, ends),
    )


def with_inverse(routing: Routing) -> tuple[Tensor, Tensor, Tensor]:
    """What the peer routes by. With each slot's row, its last kernel needs no atomics."""
    rows = torch.arange(len(routing.slot), dtype=torch.int32, device=routing.slot.device)
    return routing.ends, routing.token, torch.empty_like(rows).index_put((routing.slot,), rows)


def torch_layer(
    x: Tensor, joined: Tensor, down: Tensor, shares: Tensor, routing: tuple[Tensor, Tensor, Tensor]
) -> Tensor:
    """Gate and up are joined into one weight, and one kernel gathers, weights and sums."""
    ends, token, row = routing
    g, u = torch._grouped_mm(x[token], joined.mT, ends).chunk(2, -1)
    y = torch._grouped_mm(F.silu(g) * u, down.mT, ends)
    return (y[row.view(shares.shape)] * shares[..., None]).sum(1).to(x.dtype)


def torch_routed(x: Tensor, joined: Tensor, down: Tensor, shares: Tensor, chosen: Tensor) -> Tensor:
    return torch_layer(x, joined, down, shares, with_inverse(heddle.torch.route(chosen, len(down))))


compiled_layer = torch.compile(torch_layer, dynamic=False, fullgraph=True)
compiled_routed = torch.compile(torch_routed, dynamic=False, fullgraph=True)


def layer(shape: Shape, clauses: str, sorts: bool = False) -> Case:
    """With `sorts`, both contenders begin with the tokens' choices, and sort them by `route`."""
    experts, rows, hidden, width = shape
    x = drawn(rows // CHOICES, width)
    gate, up = (drawn(experts, hidden, width, depth=width) for _ in range(2))
    joined, down = torch.cat([gate, up], 1), drawn(experts, width, hidden, depth=hidden)
    chosen = popularity(experts).expand(len(x), -1).multinomial(CHOICES)
    shares = torch.randn(chosen.shape).softmax(-1)
    routing = heddle.torch.route(chosen, experts)
    theirs = with_inverse(routing)

    def ours() -> Tensor:
        sorted_choices = heddle.torch.route(chosen, experts) if sorts else routing
        return heddle.torch.expert_mlp(x, gate, up, down, sorted_choices, shares)

    def peer() -> Tensor:
        if sorts:
            return compiled_routed(x, joined, down, shares, chosen)
        return compiled_layer(x, joined, down, shares, theirs)

    def exact() -> Tensor:
        y = torch.zeros_like(x, dtype=torch.float32)
        for expert in range(experts):
            token, choice = (chosen == expert).nonzero().unbind(1)
            g, u = (x[token].float() @ each[expert].T.float() for each in (gate, up))
            y[token] += (F.silu(g) * u) @ down[expert].T.float() * shares[token, choice, None]
        return y

    note = "its two GEMMs are those of gated-gather and scatter"
    return Case(ours, peer, exact, lambda: note, 6 * rows * hidden * width, 3 * down.nbytes)


class Workload(NamedTuple):
    """One kind of work on some shapes."""

    make: Callable[[Shape, str], Case]
    peer: str
    shapes: list[Shape]
    is_layer: bool = False  # Then it takes no clauses, and its peer must be compiled.


def workloads(seed: int, draws: int) -> dict[str, Workload]:
    peer, others = "torch._grouped_mm", drawn_shapes(seed, draws)
    return {
        "forward": Workload(forward, peer, EXPERTS),
        "dx": Workload(input_gradient, peer, EXPERTS),
        "dw": Workload(weight_gradient, peer, EXPERTS),
        "few-rows": Workload(forward, peer, FEW_ROWS),
        "drawn-forward": Workload(forward, peer, others),
        "drawn-dx": Workload(input_gradient, peer, others),
        "drawn-dw": Workload(weight_gradient, peer, others),
        "sm80": Workload(equal_groups, "a batch", EXPERTS),
        "gather": Workload(gather, "no index", EXPERTS),
        "gated-gather": Workload(gated_gather, "no index", [LAYER]),
        "scatter": Workload(scatter, "no index", [LAYER._replace(n=LAYER.k, k=LAYER.n)]),
        "layer": Workload(layer, "torch.compile", [LAYER], True),
        "sorting-layer": Workload(
            functools.partial(layer, sorts=True), "torch.compile", [LAYER], True
        ),
    }
