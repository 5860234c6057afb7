"""The layers against PyTorch's own, in double. On a GPU, Heddle's side is in bfloat16."""

from functools import partial
from typing import NamedTuple

import pytest
import torch
import torch.nn.functional as F

import heddle
from heddle.torch import gated_mlp, linear, linear_cross_entropy, precompile

ACTIVATIONS = {
    "relu": F.relu,
    "gelu": F.gelu,
    "gelu_tanh": partial(F.gelu, approximate="tanh"),
    "silu": F.silu,
    "sigmoid": F.sigmoid,
    "tanh": F.tanh,
}
K, N = 24, 37
TOLERANCES = {torch.float64: 1e-12, torch.bfloat16: 1e-2, torch.float16: 2e-3}


def their_mlp(x, gate, up, down, activation=F.silu):
    return (activation(x @ gate.T) * (x @ up.T)) @ down.T


def their_loss(x, weight, target, **options):
    loss = F.cross_entropy((x @ weight.T).reshape(-1, len(weight)), target.reshape(-1), **options)
    return loss.view(target.shape) if options.get("reduction") == "none" else loss


class Layer(NamedTuple):
    ours: object
    theirs: object
    weights: list

    def inputs(self, leading=(3, 50), device="cpu", dtype=None):
        dtype = dtype or (torch.float64 if device == "cpu" else torch.bfloat16)
        drawn = [torch.randn(*leading, K), *(torch.randn(shape) / 4 for shape in self.weights)]
        tensors = [each.to(device, dtype).requires_grad_() for each in drawn]
        if self.theirs is their_loss:
            tensors.append(torch.randint(N, leading, device=device))
            tensors[-1].view(-1)[1::7] = -100
        return tensors


LAYERS = {
    "linear": Layer(linear, F.linear, [(N, K)]),
    "linear_gelu": Layer(
        partial(linear, activation="gelu"), lambda *a: F.gelu(F.linear(*a)), [(N, K), (N,)]
    ),
    "gated_mlp": Layer(gated_mlp, their_mlp, [(N, K), (N, K), (K + 1, N)]),
    "loss": Layer(linear_cross_entropy, their_loss, [(N, K)]),
}
LOSS = LAYERS["loss"]
each_layer = pytest.mark.parametrize("layer", LAYERS.values(), ids=LAYERS)


def results(function, inputs):
    """The output, and the gradients under weights that every type holds exactly."""
    y = function(*inputs)
    weights = (torch.arange(y.numel(), device=y.device) % 5 - 1.5).view(y.shape).to(y.dtype)
    return [y, *torch.autograd.grad(y, [each for each in inputs if each.requires_grad], weights)]


def in_double(inputs):
    return [each.double() if each.is_floating_point() else each for each in inputs]


def assert_near(found, exact, dtype):
    for a, b in zip(found, exact, strict=True):
        assert a.shape == b.shape
        assert (a.double() - b).norm() <= TOLERANCES[dtype] * b.norm()


def assert_agree(ours, theirs, inputs, dtype=None):
    assert_near(results(ours, inputs), results(theirs, in_double(inputs)), dtype or inputs[0].dtype)


@each_layer
def test_any_leading_dimensions(layer, device):
    with precompile():
        results(layer.ours, layer.inputs(device=device))
    for leading in [(), (1,), (130,), (3, 50), (2, 1, 3)]:
        assert_agree(layer.ours, layer.theirs, layer.inputs(leading, device))


@each_layer
def test_inference(layer, device):
    inputs = layer.inputs(device=device)
    with torch.inference_mode():
        assert_near([layer.ours(*inputs)], [layer.theirs(*in_double(inputs))], inputs[0].dtype)


@pytest.mark.parametrize("name", ["linear", "linear_gelu", "gated_mlp"])
def test_no_tokens(name, device):
    assert_agree(LAYERS[name].ours, LAYERS[name].theirs, LAYERS[name].inputs((0,), device))


@each_layer
def test_frozen_inputs(layer):
    for trained in range(1 + len(layer.weights)):
        inputs = [each.detach() for each in layer.inputs()]
        inputs[trained].requires_grad_()
        assert_agree(layer.ours, layer.theirs, inputs)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations(name):
    x, weight, bias = (each.detach() for each in LAYERS["linear_gelu"].inputs())
    x[0, 0], x[0, 1], bias[0] = 0, 300 * x[0, 1], 0  # at zero, and far from it
    inputs = [each.requires_grad_() for each in (x, weight, bias)]
    assert_agree(
        partial(linear, activation=name), lambda *a: ACTIVATIONS[name](F.linear(*a)), inputs
    )


def test_another_gate():
    theirs = partial(their_mlp, activation=ACTIVATIONS["gelu_tanh"])
    assert_agree(partial(gated_mlp, activation="gelu_tanh"), theirs, LAYERS["gated_mlp"].inputs())


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("chunk", [None, 64, 149, 1000])
def test_losses(reduction, chunk, device):
    x, weight, target = LOSS.inputs(device=device)
    options = {"reduction": reduction, "ignore_index": 3}
    ours = partial(linear_cross_entropy, chunk=chunk, **options)
    assert_agree(ours, partial(their_loss, **options), [x, weight, target.clamp(min=0)])


@pytest.mark.parametrize("tokens", [0, 5])
def test_the_mean_of_no_loss_is_nan_and_has_no_gradient(tokens):
    x, weight, target = LOSS.inputs((tokens,))
    loss, dx, dweight = results(linear_cross_entropy, [x, weight, target.fill_(-100)])
    assert loss.isnan() and not dx.any() and not dweight.any()


def test_large_logits_do_not_overflow():
    x, weight, target = LOSS.inputs()
    assert_agree(linear_cross_entropy, their_loss, [x * 1000, weight, target])


def test_a_scaled_loss_keeps_small_gradients_in_float16():
    x, weight, target = LOSS.inputs((4000,), dtype=torch.float16)
    inputs = [x, weight / 1024, target]
    assert_agree(
        lambda *a: linear_cross_entropy(*a) * 2**16, lambda *a: their_loss(*a) * 2**16, inputs
    )


@pytest.mark.parametrize("training", [False, True])
def test_the_logits_are_never_all_held(training):
    x, weight = (torch.randn(rows, 4, dtype=torch.float64) for rows in (8192, 500))
    with torch.profiler.profile(profile_memory=True) as profile:
        loss = linear_cross_entropy(x.requires_grad_(training), weight, torch.randint(500, (8192,)))
        if training:
            loss.backward()
    held = peak = 0
    for event in sorted(profile.profiler.kineto_results.events(), key=lambda each: each.start_ns()):
        held += event.nbytes() if event.name() == "[memory]" else 0
        peak = max(peak, held)
    assert 0 < peak < 8192 * 500 * 8 / (4 if training else 50)


@each_layer
def test_gradients_match_differences_and_may_be_asked_for_again(layer):
    assert torch.autograd.gradcheck(layer.ours, layer.inputs((3,)), fast_mode=True)


@each_layer
def test_the_gradient_of_a_sum_has_no_layout_but_is_taken(layer):
    assert_agree(lambda *a: layer.ours(*a).sum(), lambda *a: layer.theirs(*a).sum(), layer.inputs())


@pytest.mark.parametrize("name", ["linear", "gated_mlp"])
@pytest.mark.parametrize("leading", [(5,), (2, 3)])
def test_an_output_may_be_changed_in_place(name, leading):
    ours, theirs, _ = layer = LAYERS[name]
    assert_agree(lambda *a: ours(*a).mul_(3), lambda *a: theirs(*a) * 3, layer.inputs(leading))


@each_layer
def test_a_second_derivative_is_refused(layer):
    inputs = layer.inputs()
    with pytest.raises(heddle.Error, match="no second derivative"):
        torch.autograd.grad(layer.ours(*inputs).sum(), inputs[0], create_graph=True)


@each_layer
def test_autocast(layer, device):
    inputs = layer.inputs(device=device, dtype=torch.float32)
    function = torch.autocast(device, torch.bfloat16)(layer.ours)
    with precompile():
        y, *gradients = results(function, inputs)
    assert y.dtype == (torch.float32 if layer is LOSS else torch.bfloat16)
    assert {each.dtype for each in gradients} == {torch.float32}
    assert_agree(function, layer.theirs, inputs, torch.bfloat16)


@each_layer
def test_compiled_whole_for_any_size(layer, device):
    compiled = torch.compile(lambda *a: layer.ours(*a), fullgraph=True, dynamic=True)
    for leading in [(3, 50), (4, 9)]:
        assert_agree(compiled, layer.theirs, layer.inputs(leading, device))


def test_compiled_under_autocast():
    layer = LAYERS["linear_gelu"]
    compiled = torch.compile(lambda *a: layer.ours(*a), fullgraph=True, backend="aot_eager")
    function = torch.autocast("cpu", torch.bfloat16)(compiled)
    assert_agree(function, layer.theirs, layer.inputs(dtype=torch.float32), torch.bfloat16)


@pytest.mark.gpu
@each_layer
def test_a_graph_of_both_passes(layer):
    inputs, graph = layer.inputs(device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = results(layer.ours, inputs)
    for old, new in zip(inputs, layer.inputs(device="cuda"), strict=True):
        old.data.copy_(new)
    graph.replay()
    assert_near(found, results(layer.theirs, in_double(inputs)), torch.bfloat16)


def operator_arguments(name, device):
    if name == "linear":
        return *LAYERS["linear_gelu"].inputs((9,), device), "gelu", True
    if name == "gated_mlp":
        return *LAYERS[name].inputs((9,), device), "silu", True
    x, weight, target = LOSS.inputs((9,), device)
    if name == "token_losses":
        return x, weight, target.clamp(min=0), None
    scale = torch.rand(9, device=device, dtype=torch.promote_types(x.dtype, torch.float32))
    return x, weight, target.clamp(min=0), scale, None, [True, True]


@pytest.mark.parametrize("name", ["linear", "gated_mlp", "linear_cross_entropy", "token_losses"])
def test_opcheck(name, device):
    torch.library.opcheck(getattr(torch.ops.heddle, name), operator_arguments(name, device))


def ones(*shape, dtype=torch.float64):
    return torch.ones(shape, dtype=dtype)


X, W, TARGET = ones(2, 3, 4), ones(5, 4), ones(2, 3, dtype=torch.int64)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("weight", lambda: linear(X, ones(5, 3))),
        ("weight", lambda: linear(X, ones(4))),
        ("weight", lambda: linear(X, W.float())),
        ("weight", lambda: linear(X, ones(10, 8)[::2, ::2])),
        ("weight", lambda: linear(X, W.to("meta").requires_grad_())),
        ("bias", lambda: linear(X, W, ones(6, 1))),
        ("x", lambda: linear(X[:, 1:], W)),
        ("x", lambda: linear(ones(), W)),
        ("x", lambda: linear(X.int(), W.int())),
        ("activation", lambda: linear(X, W, activation="swish")),
        ("up", lambda: gated_mlp(X, W, ones(6, 4), ones(4, 5))),
        ("down", lambda: gated_mlp(X, W, W.clone(), ones(5, 4))),
        ("weight", lambda: linear_cross_entropy(X, ones(5, 3), TARGET)),
        ("target", lambda: linear_cross_entropy(X, W, TARGET.T)),
        ("target", lambda: linear_cross_entropy(X, W, TARGET.float())),
        ("target", lambda: linear_cross_entropy(X, W, TARGET.to("meta"))),
        ("reduction", lambda: linear_cross_entropy(X, W, TARGET, reduction="max")),
        ("chunk", lambda: linear_cross_entropy(X, W, TARGET, chunk=0)),
    ],
)
def test_a_refusal_names_the_argument(name, call):
    with pytest.raises(heddle.OperandError, match=f"^`{name}`: "):
        call()


@pytest.mark.parametrize("value", [-1, 5, 2**32 + 1])
def test_a_target_out_of_range_is_refused(value):
    with pytest.raises(RuntimeError, match="`target`: it must be a row of `weight`"):
        linear_cross_entropy(X, W, TARGET * value)
