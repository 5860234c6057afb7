"""The quantised layer, on checkpoints that the tests write. They share a few descriptions."""

import copy
import pickle
from functools import partial

import pytest
import torch
from checkpoints import awq, compressed, fp8, gptq, mxfp4, through_fp8
from torch.testing import assert_close

import heddle
from heddle.torch import QuantisedLinear, precompile

BF16, F16 = torch.bfloat16, torch.float16

# The activations' type, and what writes the checkpoint. Many end with a partial group.
FORMATS = {
    "gptq": (BF16, partial(gptq, 24, 200, 4, 64, BF16)),
    "gptq, v2": (BF16, partial(gptq, 24, 200, 4, 64, BF16, "gptq_v2")),
    "gptq, shuffled": (BF16, partial(gptq, 24, 200, 4, 64, BF16, shuffled=True)),
    "gptq, groups of 192": (BF16, partial(gptq, 8, 400, 4, 192, BF16, shuffled=True)),
    "gptq, symmetric": (F16, partial(gptq, 24, 264, 4, 128, F16, symmetric=True)),
    "gptq, one group": (F16, partial(gptq, 8, 264, 4, -1, F16, symmetric=True)),
    "gptq, 8 bits": (BF16, partial(gptq, 12, 72, 8, 32, F16)),
    "gptq, 8 bits, v2": (BF16, partial(gptq, 12, 72, 8, 32, F16, "gptq_v2", shuffled=True)),
    "awq": (BF16, partial(awq, 24, 192, 64, BF16)),
    "awq, one word": (BF16, partial(awq, 8, 128, 64, BF16)),
    "compressed": (BF16, partial(compressed, 19, 192, 4, 64, BF16)),
    "compressed, shuffled": (BF16, partial(compressed, 19, 192, 4, 64, BF16, shuffled=True)),
    "compressed, symmetric": (F16, partial(compressed, 19, 512, 4, 256, F16, symmetric=True)),
    "compressed, channels": (F16, partial(compressed, 1, 70, 4, -1, F16, symmetric=True)),
    "compressed, 8 bits": (BF16, partial(compressed, 5, 99, 8, 32, F16)),
    "compressed, mxfp4": (BF16, partial(mxfp4, 19, 96, flat=True)),
    "mxfp4": (BF16, partial(mxfp4, 19, 96)),
    "mxfp4, one block": (BF16, partial(mxfp4, 1, 32)),
}


def layer_of(checkpoint):
    return QuantisedLinear(checkpoint.tensors, checkpoint.config)


def assert_near(found, exact):
    assert found.shape == exact.shape
    assert_close(found.double().cpu(), exact, rtol=2**-7, atol=2**-7 * exact.abs().mean().item())


def with_bias(checkpoint):
    checkpoint.tensors["bias"] = torch.randn(len(checkpoint.weight)).to(BF16)
    return checkpoint


@pytest.fixture(scope="module", autouse=True)
def compiled_in_parallel():
    with precompile():
        for dtype, write in [*FORMATS.values(), (BF16, lambda: with_bias(fp8(1, 1)))]:
            layer = layer_of(write())
            layer(torch.zeros(1, layer.in_features, dtype=dtype))


@pytest.mark.parametrize(("dtype", "write"), FORMATS.values(), ids=FORMATS)
def test_each_weight_is_the_formats_own_rounded_once(dtype, write):
    checkpoint = write()
    found = layer_of(checkpoint)(torch.eye(checkpoint.weight.shape[1], dtype=dtype))
    assert_close(found, checkpoint.weight.T.to(dtype), rtol=0, atol=0)


@pytest.mark.parametrize("scale_fmt", [None, "ue8m0"])
@pytest.mark.parametrize("shape", [(67, 130, 200), (1, 3, 256), (3, 256, 1)])
def test_fp8_quantises_the_activations(shape, scale_fmt):
    m, n, k = shape
    checkpoint = with_bias(fp8(n, k))
    checkpoint.config["scale_fmt"] = scale_fmt
    x = (torch.randn(m, k) * torch.logspace(1, -1, k)).to(BF16)
    x[-1, :128] = 0
    exact = through_fp8(x, bool(scale_fmt)) @ checkpoint.weight.T + checkpoint.tensors["bias"]
    assert_close(layer_of(checkpoint)(x).double(), exact, rtol=2**-8, atol=1e-4)


def shuffled():
    return FORMATS["gptq, shuffled"][1]()


KINDS = {"gptq": shuffled, "fp8": lambda: with_bias(fp8(130, 200))}
each_kind = pytest.mark.parametrize("write", KINDS.values(), ids=KINDS)


@each_kind
@pytest.mark.parametrize("leading", [(), (2, 3), (0,), (2, 0, 3)])
def test_leading_dimensions(write, leading):
    layer, x = layer_of(write()), torch.randn(*leading, 200).to(BF16)
    assert_close(layer(x), layer(x.view(-1, 200)).view(*leading, layer.out_features))


@pytest.mark.parametrize(("kind", "backend"), [("gptq", "aot_eager"), ("fp8", "inductor")])
def test_it_is_one_graph_for_all_sizes(kind, backend):
    layer = layer_of(KINDS[kind]())
    compiled = torch.compile(layer, fullgraph=True, dynamic=True, backend=backend)
    for shape in [(2, 3, 200), (4, 5, 200)]:
        x = torch.randn(shape).to(BF16)
        assert_near(compiled(x), layer(x).double())


@each_kind
def test_it_follows_autocast_and_has_no_backward_pass(write):
    layer, x = layer_of(write()), torch.randn(3, 200, requires_grad=True)
    with torch.autocast("cpu", BF16):
        y = layer(x)
    assert torch.equal(y, layer(x.detach().to(BF16)))
    with pytest.raises(heddle.Error, match="no backward pass"):
        y.sum().backward()


@each_kind
def test_casts_and_copies_keep_its_values(write):
    checkpoint, x = write(), torch.randn(3, 200).to(BF16)
    layer, other = layer_of(checkpoint), layer_of(write())
    y = layer(x)
    for tensor in checkpoint.tensors.values():
        tensor.zero_()
    other.load_state_dict(layer.state_dict())
    cast = copy.deepcopy(layer).half().to(BF16)
    assert cast.scales.dtype == layer.scales.dtype
    for each in (layer, other, cast, pickle.loads(pickle.dumps(layer))):
        assert torch.equal(each(x), y)


def test_a_prefix_picks_the_layer():
    first, second = shuffled(), shuffled()
    tensors = {f"a.{name}": each for name, each in first.tensors.items()}
    tensors |= {f"b.{name}": each for name, each in second.tensors.items()}
    x = torch.randn(3, 200).to(BF16)
    assert_near(QuantisedLinear(tensors, second.config, "b.")(x), x.double() @ second.weight.T)
    with pytest.raises(heddle.OperandError, match=r"`c\.qweight`: .* not passed"):
        QuantisedLinear(tensors, second.config, "c.")


def test_wrong_activations_are_refused():
    layer = layer_of(shuffled())
    with pytest.raises(heddle.OperandError, match=r"`x`: it is torch\.float32, but"):
        layer(torch.zeros(3, 200))
    with pytest.raises(heddle.OperandError, match="`x`: it has 208 features, not 200"):
        layer(torch.zeros(3, 208, dtype=BF16))


def written(name):
    return fp8(130, 200) if name == "fp8" else FORMATS[name][1]()


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("gptq", "quant_method", "bitsandbytes"),
        ("gptq", "bits", 3),
        ("gptq", "group_size", 16),
        ("gptq", "group_size", None),
        ("gptq", "checkpoint_format", "marlin"),
        ("awq", "version", "gemv"),
        ("awq", "bits", 8),
        ("awq", "zero_point", False),
        ("compressed", "format", "nvfp4-pack-quantized"),
        ("compressed", "transform_config", {"config_groups": {"u": {"type": "hadamard"}}}),
        ("compressed", "config_groups", {"a": {}, "b": {}}),
        ("compressed", "input_activations", {"num_bits": 8}),
        ("compressed", "num_bits", 2),
        ("compressed", "strategy", "tensor"),
        ("compressed", "type", "float"),
        ("fp8", "weight_block_size", None),
        ("fp8", "weight_block_size", [64, 64]),
        ("fp8", "activation_scheme", "static"),
    ],
)
def test_a_setting_that_cannot_run_is_refused_by_name(name, key, value):
    checkpoint = written(name)
    scheme = checkpoint.config.get("config_groups", {}).get("group_0", {})
    holders = [each for each in (scheme, scheme.get("weights", {})) if key in each]
    (holders or [checkpoint.config])[0][key] = value
    with pytest.raises(heddle.OperandError, match=f"^`{key}`: "):
        layer_of(checkpoint)


@pytest.mark.parametrize(
    ("name", "key", "change", "message"),
    [
        ("gptq", "qweight", lambda t: t.to(torch.int16), "it is torch.int16, not torch.int32"),
        ("gptq", "qweight", lambda t: t[None], r"its shape .* need \(any, any\)"),
        ("gptq", "scales", lambda t: t.T, r"its shape is \(24, 4\), .* need \(4, 24\)"),
        ("gptq", "qzeros", lambda t: t[:-1], "its shape"),
        ("gptq", "g_idx", lambda t: t // 2, "it must give 64 features to each group"),
        ("gptq", "g_idx", lambda t: t - 1, "it must give 64 features to each group"),
        ("gptq", "bias", lambda _: torch.zeros(25), "its shape"),
        ("gptq, shuffled", "g_idx", None, "not passed"),
        ("awq", "qzeros", None, "not passed"),
        ("compressed", "weight_zero_point", None, "not passed"),
        ("compressed, shuffled", "weight_g_idx", None, "not passed"),
        ("compressed, symmetric", "weight_zero_point", lambda _: torch.ones(1), "no such tensor"),
        ("compressed, channels", "weight_shape", lambda _: torch.tensor([1, 69]), "an odd k"),
        ("mxfp4", "blocks", lambda t: t[None], "its shape"),
        ("fp8", "weight", lambda t: t.to(torch.float8_e5m2), "it is torch.float8_e5m2"),
        ("fp8", "weight_scale_inv", lambda t: t[:1], "its shape"),
        ("fp8", "input_scale", lambda _: torch.ones(1), "no such tensor"),
    ],
)
def test_a_wrong_tensor_is_refused_by_name(name, key, change, message):
    checkpoint = written(name)
    tensor = checkpoint.tensors.pop(key, None)
    if change:
        checkpoint.tensors[key] = change(tensor)
    with pytest.raises(heddle.OperandError, match=f"^`{key}`: .*{message}"):
        layer_of(checkpoint)
