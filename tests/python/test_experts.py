"""`grouped_mm` and `expert_mlp` against plain PyTorch, in double. On a GPU, Heddle has bfloat16."""

import itertools

import pytest
import torch
from test_layers import assert_agree, assert_near, in_double, ones, results, their_mlp

import heddle
from heddle.torch import expert_mlp, grouped_mm, precompile, route

ENDS = [0, 1, 128, 257, 257]
SHAPES = {
    "rows": [(257, 24), (5, 24, 13)],
    "depth": [(24, 257), (257, 13)],
    "columns": [(5, 13, 24), (24, 257)],
}
EXPERTS = 6


def trained(shapes, device):
    dtype = torch.float64 if device == "cpu" else torch.bfloat16
    return [(torch.randn(shape) / 4).to(device, dtype).requires_grad_() for shape in shapes]


def product_inputs(form, device="cpu"):
    return [*trained(SHAPES[form], device), torch.tensor(ENDS, dtype=torch.int32, device=device)]


def their_product(a, b, offs):
    spans = [slice(*each) for each in itertools.pairwise([0, *offs.tolist()])]
    if b.dim() == 3:
        return torch.cat([a[span] @ each for span, each in zip(spans, b, strict=True)])
    if a.dim() == 3:
        return torch.cat([each @ b[:, span] for span, each in zip(spans, a, strict=True)], 1)
    return torch.stack([a[:, span] @ b[span] for span in spans])


def layer_inputs(leading=(3, 50), device="cpu"):
    """No token chooses the first expert or the last."""
    weights = [(EXPERTS, 13, 24), (EXPERTS, 13, 24), (EXPERTS, 25, 13)]
    chosen = 1 + torch.rand(*leading, EXPERTS - 2, device=device).topk(2).indices
    return [*trained([(*leading, 24), *weights, (*leading, 2)], device), chosen]


def our_layer(x, gate, up, down, shares, chosen):
    return expert_mlp(x, gate, up, down, route(chosen, EXPERTS), shares)


def their_layer(x, gate, up, down, shares, chosen):
    return sum(
        (shares * (chosen == number)).sum(-1, keepdim=True) * their_mlp(x, *weights)
        for number, weights in enumerate(zip(gate, up, down, strict=True))
    )


@pytest.mark.parametrize("form", SHAPES)
def test_each_form_of_product(form, device):
    with precompile():
        results(grouped_mm, product_inputs(form, device))
    assert_agree(grouped_mm, their_product, product_inputs(form, device))


@pytest.mark.parametrize("form", SHAPES)
def test_the_oracle_has_pytorchs_convention(form):
    a, b = (torch.randn([8 * (size // 8) or size for size in shape]) for shape in SHAPES[form])
    offs = torch.tensor([8, 8, 64, 200, 256], dtype=torch.int32)
    torch.testing.assert_close(their_product(a, b, offs), torch._grouped_mm(a, b, offs))


def test_a_weights_gradient_has_its_layout():
    a, b, offs = product_inputs("rows")
    for weight in (b, b.mT.contiguous().mT):
        (found,) = torch.autograd.grad(grouped_mm(a, weight, offs).sum(), weight)
        assert found.stride() == weight.stride()
        assert_near([found], torch.autograd.grad(their_product(a, b, offs).sum(), b), b.dtype)


def test_the_layer(device):
    with precompile():
        results(our_layer, layer_inputs(device=device))
    for leading in [(), (0,), (3, 50)]:
        assert_agree(our_layer, their_layer, layer_inputs(leading, device))


def test_the_layer_without_gradients(device):
    inputs = layer_inputs(device=device)
    with torch.inference_mode():
        assert_near([our_layer(*inputs)], [their_layer(*in_double(inputs))], inputs[0].dtype)


def test_the_layer_with_frozen_inputs():
    for number in range(5):
        inputs = [each.detach() for each in layer_inputs()]
        inputs[number].requires_grad_()
        assert_agree(our_layer, their_layer, inputs)


def test_the_layer_compiled_whole_for_any_size(device):
    backend = "aot_eager" if device == "cpu" else "inductor"
    compiled = torch.compile(our_layer, fullgraph=True, dynamic=True, backend=backend)
    for leading in [(3, 50), (4, 9)]:
        assert_agree(compiled, their_layer, layer_inputs(leading, device))


@pytest.mark.gpu
def test_one_graph_serves_every_routing():
    inputs, graph = layer_inputs(device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = results(our_layer, inputs)
    for _ in range(2):
        inputs[-1].random_(EXPERTS)
        graph.replay()
        assert_near(found, results(their_layer, in_double(inputs)), torch.bfloat16)


@pytest.mark.parametrize("form", SHAPES)
def test_opcheck_of_the_product(form, device):
    torch.library.opcheck(torch.ops.heddle.grouped_mm, product_inputs(form, device))


def test_opcheck_of_the_layer(device):
    *tensors, chosen = layer_inputs((9,), device)
    arguments = *tensors, *route(chosen, EXPERTS), "silu", True
    torch.library.opcheck(torch.ops.heddle.expert_mlp, arguments)


OFFS, CHOSEN = torch.tensor([1, 3], dtype=torch.int32), ones(3, 1, dtype=torch.int64)
X, W, DOWN, ROUTING = ones(3, 4), ones(2, 5, 4), ones(2, 4, 5), route(CHOSEN, 2)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("a", lambda: grouped_mm(X[0], DOWN, OFFS)),
        ("a", lambda: grouped_mm(X.int(), DOWN.int(), OFFS)),
        ("a", lambda: grouped_mm(ones(3, 4, 5), ones(5, 3), OFFS)),
        ("b", lambda: grouped_mm(X, DOWN.float(), OFFS)),
        ("b", lambda: grouped_mm(X, W, OFFS)),
        ("b", lambda: grouped_mm(W, DOWN, OFFS)),
        ("b", lambda: grouped_mm(X, ones(3, 4, 5), OFFS)),
        ("b", lambda: grouped_mm(X, ones(1, 4, 5), OFFS)),
        ("offs", lambda: grouped_mm(X, DOWN, OFFS.long())),
        ("chosen", lambda: route(CHOSEN.float(), 2)),
        ("gate", lambda: expert_mlp(X, W[0], W, DOWN, ROUTING, ones(3, 1))),
        ("gate", lambda: expert_mlp(X, W, W, DOWN, route(CHOSEN, 3), ones(3, 1))),
        ("shares", lambda: expert_mlp(X, W, W, DOWN, ROUTING, ones(1, 3))),
        ("shares", lambda: expert_mlp(X, W, W, DOWN, ROUTING, CHOSEN)),
        ("routing", lambda: expert_mlp(X, W, W, DOWN, ROUTING, ones(3, 2))),
    ],
)
def test_a_refusal_names_the_argument(name, call):
    with pytest.raises(heddle.OperandError, match=f"^`{name}`: "):
        call()


@pytest.mark.parametrize("value", [-1, 2, 2**16])
def test_a_choice_out_of_range_is_refused(value):
    with pytest.raises(RuntimeError, match="`chosen`: it must be an expert's number"):
        route(CHOSEN * value, 2)
