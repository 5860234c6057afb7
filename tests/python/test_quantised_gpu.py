"""The quantised layer on a GPU, in three descriptions."""

import pytest
import torch
from checkpoints import fp8, gptq, mxfp4, through_fp8
from test_quantised_linear import BF16, assert_near, layer_of, with_bias

from heddle.torch import precompile

pytestmark = [pytest.mark.gpu, pytest.mark.parametrize("name", ["gptq", "mxfp4", "fp8"])]
N, K = 264, 1120  # Both end with a partial block of 128.


@pytest.fixture(scope="module")
def layers():
    checkpoints = {
        "gptq": gptq(N, K, 4, 64, BF16, shuffled=True),
        "mxfp4": mxfp4(N, K),
        "fp8": with_bias(fp8(N, K)),
    }
    layers = {name: (layer_of(each).cuda(), each) for name, each in checkpoints.items()}
    with precompile():
        for layer, _ in layers.values():
            layer(drawn(1))
    return layers


def drawn(*leading):
    return torch.randn(*leading, K, dtype=BF16, device="cuda")


def assert_right(y, x, checkpoint):
    if checkpoint.config["quant_method"] != "fp8":
        return assert_near(y, x.cpu().double() @ checkpoint.weight.to(BF16).double().T)
    # A GPU's division may differ in its last bit, and so round a few activations the other way.
    exact = through_fp8(x.cpu()) @ checkpoint.weight.T + checkpoint.tensors["bias"]
    assert ((y.cpu() - exact).norm(dim=-1) < 0.02 * exact.norm(dim=-1)).all()


@pytest.mark.parametrize("m", [1, 3, 67, 1000])
def test_any_number_of_rows(layers, name, m):
    (layer, checkpoint), x = layers[name], drawn(m)
    assert_right(layer(x), x, checkpoint)


def test_a_graph_sees_new_activations(layers, name):
    (layer, checkpoint), x, graph = layers[name], drawn(2, 8), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = layer(x)
    for _ in range(2):
        x.copy_(drawn(2, 8))
        graph.replay()
        assert_right(y, x, checkpoint)


def test_torch_compile(layers, name):
    (layer, checkpoint), x = layers[name], drawn(2, 8)
    assert_right(torch.compile(layer, fullgraph=True)(x), x, checkpoint)
