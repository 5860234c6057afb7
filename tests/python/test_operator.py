"""Descriptions on PyTorch's tensors, and as its operators."""

import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

import heddle
import heddle.torch

TEXT = "y = relu(alpha * matmul(x, w) + bias)"
plain, operator = heddle.gemm(TEXT), heddle.torch.gemm(TEXT)
accumulate = heddle.torch.gemm("y += matmul(x, w)")


def drawn(*shape, device="cpu"):
    return torch.randint(-2, 3, shape, device=device).bfloat16()


def operands(m, device="cpu", n=24, k=16):
    x, weight, bias = (
        drawn(m, k, device=device),
        drawn(n, k, device=device),
        drawn(n, device=device),
    )
    return {"x": x, "w": weight.T, "bias": bias, "alpha": 0.5}


def expected(x, w, bias, alpha):
    return (alpha * (x.double() @ w.double()) + bias).relu().bfloat16()


def assert_equal(actual, wanted):
    assert_close(actual, wanted, rtol=0, atol=0)


@pytest.mark.parametrize("function", [plain, operator])
def test_tensors_in_and_out(function, device):
    for m, n, k in [(130, 257, 64), (1, 64, 4096), (127, 125, 61), (3, 8, 20000), (0, 8, 8)]:
        given = operands(m, device, n, k)
        assert_equal(function(**given), expected(**given))


def test_numpy_and_tensors_mix():
    x, w = torch.randn(3, 4), torch.randn(4, 5)
    assert_close(heddle.gemm("y = matmul(x, w)")(x=x, w=w.numpy()), x @ w)


@pytest.mark.parametrize("function", [plain, operator])
def test_autograd_learns_of_a_write_in_place(function):
    y = drawn(5, 24)
    loss = (torch.ones_like(y, requires_grad=True) * y).sum()
    function(**operands(5), y=y)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (torch.Tensor.requires_grad_, "it requires a gradient"),
        (lambda w: w.cfloat().conj(), "conjugated"),
        (torch.Tensor.to_sparse, "no plain dense tensor"),
        (lambda w: w.to("meta"), "it is on meta"),
    ],
)
def test_a_tensor_that_is_more_than_its_memory_is_refused(change, message):
    given = operands(5)
    with pytest.raises(heddle.OperandError, match=f"^`w`: .*{message}"):
        plain(**given | {"w": change(given["w"])})


def test_mixed_devices_are_refused():
    with torch._subclasses.FakeTensorMode():  # whose GPUs need not exist
        given = {name: torch.empty(4, 4, device="cuda:0") for name in ("x", "w", "bias")}
        with pytest.raises(heddle.OperandError, match="`w`: it is on cuda:1, but `x` is on cuda:0"):
            operator(**given | {"w": torch.empty(4, 4, device="cuda:1")}, alpha=1)
        with pytest.raises(heddle.OperandError, match="`bias`: it is on cpu, but `x` is on cuda:0"):
            operator(**given | {"bias": torch.empty(4)}, alpha=1)


def test_opcheck(device):
    given = operands(5, device)
    tensors = [given["x"], given["w"], given["bias"]]
    arguments = operator.spec, "x w bias alpha", tensors, [0.5]
    torch.library.opcheck(torch.ops.heddle.gemm, arguments)
    arguments = operator.spec, "x w bias alpha y", tensors, [0.5], [drawn(5, 24, device=device)]
    torch.library.opcheck(torch.ops.heddle.gemm_into, arguments)


@pytest.mark.parametrize(
    "trace",
    [
        lambda module, x: make_fx(module)(x),
        lambda module, x: torch.export.export(module, (x,)).module(),
    ],
)
def test_other_tracers_see_it(trace):
    given = operands(5)

    class Module(torch.nn.Module):
        def forward(self, x):
            return operator(**given | {"x": x})

    traced, x = trace(Module(), given["x"]), drawn(5, 16)
    assert_equal(traced(x), expected(**given | {"x": x}))


def test_it_compiles_whole_for_any_size_and_number(device):
    @torch.compile(fullgraph=True)
    def step(total, **given):
        accumulate(y=total, x=given["x"], w=given["w"])
        return operator(**given)

    for m, alpha in [(5, 0.5), (9, 2.0), (33, -1.0)]:
        given = operands(m, device) | {"alpha": alpha}
        total = drawn(m, 24, device=device)
        wanted = total + given["x"] @ given["w"]
        assert_equal(step(total, **given), expected(**given))
        assert_equal(total, wanted)


@pytest.mark.parametrize("wrap", [lambda f: f, torch.compile(fullgraph=True, backend="aot_eager")])
def test_without_a_backward_pass_it_raises_only_when_asked_for_one(wrap):
    given = operands(5)
    given["w"].requires_grad_()
    y = wrap(lambda given: operator(**given))(given)
    assert_equal(y, expected(**given))
    with pytest.raises(heddle.Error, match="has no backward pass"):
        y.sum().backward()


def test_a_write_in_place_refuses_what_needs_a_gradient():
    with pytest.raises(heddle.OperandError, match="`x`: it requires a gradient"):
        accumulate(y=drawn(2, 2), x=drawn(2, 2).requires_grad_(), w=drawn(2, 2))
