"""Reads a layer's quantised weights from the tensors and the configuration of a checkpoint."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..binding import refusal

FLOATS = (torch.float16, torch.bfloat16, torch.float32)
Config = Mapping[str, Any]


class Weights(NamedTuple):
    """What all formats come to. A weight is (code - zero) * scale."""

    element: str  # The codes' type.
    codes: Tensor  # n x k, a byte each.
    group: int  # How many of k share a scale.
    scales: Tensor  # Groups x n, or groups x n/128 for e4m3.
    zeros: Tensor | None = None  # Like the scales, a byte each.
    order: Tensor | None = None  # The feature of x for each of k, if they were sorted.
    whole_powers: bool = False  # Whether the activations' scales are powers of two.


class Stored:
    """The tensors whose names have a prefix. Each is checked as it is taken."""

    def __init__(self, tensors: Mapping[str, Tensor], prefix: str) -> None:
        self.prefix = prefix
        self.left = {name: tensors[name] for name in tensors if name.startswith(prefix)}

    def has(self, name: str) -> bool:
        return self.prefix + name in self.left

    def take(self, name: str, dtypes: Collection[torch.dtype], *shape: int | None) -> Tensor:
        """A size of None may be any but 0."""
        name = self.prefix + name
        if name not in self.left:
            raise refusal(name, "the format has such a tensor, but it was not passed")
        tensor = self.left.pop(name)
        if tensor.dtype not in dtypes:
            raise refusal(name, f"it is {tensor.dtype}, not {' or '.join(map(str, dtypes))}")
        found = tuple(tensor.shape)
        fits = (each in (None, size) and size > 0 for each, size in zip(shape, found, strict=True))
        if len(found) != len(shape) or not all(fits):
            needed = str(shape).replace("None", "any")
            raise refusal(name, f"its shape is {found}, but the format and the rest need {needed}")
        return tensor.detach()


def dense(tensor: Tensor) -> Tensor:
    """Unlike `contiguous`, it also gives dimensions of size 1 the strides that `view` asks for."""
    return tensor.clone(memory_format=torch.contiguous_format)


def setting(config: Config, name: str, supported: list[Any], default: Any = None) -> Any:
    value = config.get(name)
    value = default if value is None else value.lower() if isinstance(value, str) else value
    if value not in supported:
        raise refusal(name, f"it is {value!r}, but only {', '.join(map(repr, supported))} can run")
    return value


def group_size(size: Any, k: int) -> int:
    """All of k, which -1 stands for, is as good as the next multiple of 128."""
    if size in (-1, k):
        return count(k, 128) * 128
    if not isinstance(size, int) or size <= 0 or size % 32:
        raise refusal("group_size", f"it is {size!r}, but only multiples of 32, and -1, can run")
    return size


def count(extent: int, size: int) -> int:
    return -(-extent // size)


def fields(words: Tensor, bits: int) -> Tensor:
    """The numbers that each row's words hold, from the lowest bits up, a byte each."""
    octets = dense(words).view(torch.uint8)
    return octets if bits == 8 else torch.stack([octets & 15, octets >> 4], -1).flatten(-2)


def sorted_by_group(weights: Weights, stored: Stored, name: str, needed: bool) -> Weights:
    """Brings the features of each group together, if a tensor says that they lie apart."""
    if not needed and not stored.has(name):
        return weights
    k = weights.codes.shape[1]
    groups, order = stored.take(name, [torch.int32, torch.int64], k).sort(stable=True)
    places = torch.arange(k, device=order.device)
    if not (groups == places // weights.group).all():
        raise refusal(
            stored.prefix + name,
            f"it must give {weights.group} features to each group but the last, which has the rest",
        )
    if order.equal(places):
        return weights
    return weights._replace(codes=weights.codes[:, order], order=order.int())


def gptq(stored: Stored, config: Config) -> Weights:
    key = "checkpoint_format" if config.get("checkpoint_format") else "format"
    version, bits = (
        setting(config, key, ["gptq", "gptq_v2"], "gptq"),
        setting(config, "bits", [4, 8]),
    )
    codes = fields(stored.take("qweight", [torch.int32], None, None).T, bits)
    n, k = codes.shape
    group = group_size(config.get("group_size"), k)
    scales = stored.take("scales", FLOATS, count(k, group), n)
    zeros = fields(stored.take("qzeros", [torch.int32], len(scales), count(n * bits, 32)), bits)
    if version == "gptq":  # Each is stored less one, and 0 wraps round.
        zeros = (zeros + 1) & (2**bits - 1)
    weights = Weights("u4" if bits == 4 else "uint8", codes, group, scales, zeros[:, :n])
    return sorted_by_group(weights, stored, "g_idx", bool(config.get("desc_act")))


def awq(stored: Stored, config: Config) -> Weights:
    for key in ("version", "format"):
        setting(config, key, ["gemm"], "gemm")
    setting(config, "bits", [4])
    setting(config, "zero_point", [True], True)

    def in_order(words: Tensor) -> Tensor:
        """A word holds the columns 0, 2, 4 and 6, and then 1, 3, 5 and 7."""
        return fields(words, 4).view(len(words), -1, 2, 4).mT.flatten(1)

    codes = in_order(stored.take("qweight", [torch.int32], None, None)).T
    n, k = codes.shape
    group = group_size(config.get("group_size"), k)
    scales = stored.take("scales", FLOATS, count(k, group), n)
    zeros = in_order(stored.take("qzeros", [torch.int32], len(scales), n // 8))
    return Weights("u4", codes, group, scales, zeros)


def compressed_tensors(stored: Stored, config: Config) -> Weights:
    schemes = list((config.get("config_groups") or {}).values())
    if len(schemes) != 1:
        raise refusal("config_groups", f"it has {len(schemes)} groups: pass this layer's alone")
    if config.get("transform_config"):
        raise refusal("transform_config", "transforms of the activations cannot run")
    for key in ("input_activations", "output_activations"):
        if schemes[0].get(key):
            raise refusal(key, "they are quantised, but only the weights of this format may be")
    formats = ["pack-quantized", "mxfp4-pack-quantized"]
    if setting(schemes[0], "format", formats, config.get("format")) == formats[1]:
        codes = fields(stored.take("weight_packed", [torch.uint8], None, None), 4)
        return microscaled(codes, stored, "weight_scale")

    scheme = schemes[0].get("weights") or {}
    setting(scheme, "type", ["int"], "int")
    bits = setting(scheme, "num_bits", [4, 8])
    by_channel = setting(scheme, "strategy", ["group", "channel"]) == "channel"
    n, k = stored.take("weight_shape", [torch.int32, torch.int64], 2).tolist()
    codes = fields(stored.take("weight_packed", [torch.int32], n, count(k * bits, 32)), bits)
    group = group_size(-1 if by_channel else scheme.get("group_size"), k)
    scales = stored.take("weight_scale", FLOATS, n, count(k, group)).T
    # Codes and zeros are signed, and both are stored with half of their range added.
    zeros = codes.new_full(scales.shape, 2 ** (bits - 1))
    if not scheme.get("symmetric", True):
        words = stored.take("weight_zero_point", [torch.int32], count(n * bits, 32), len(scales))
        zeros = fields(words.T, bits)[:, :n]
    weights = Weights("u4" if bits == 4 else "uint8", codes[:, :k], group, scales, zeros)
    return sorted_by_group(weights, stored, "weight_g_idx", scheme.get("actorder") == "group")


def microscaled(codes: Tensor, stored: Stored, name: str) -> Weights:
    n, k = codes.shape
    scales = stored.take(name, [torch.uint8, torch.float8_e8m0fnu], n, count(k, 32))
    return Weights("e2m1", codes, 32, scales.view(torch.uint8).T)


def mxfp4(stored: Stored, config: Config) -> Weights:
    blocks = stored.take("blocks", [torch.uint8, torch.float4_e2m1fn_x2], None, None, 16)
    return microscaled(fields(blocks.view(torch.uint8).flatten(1), 4), stored, "scales")


def fp8(stored: Stored, config: Config) -> Weights:
    setting(config, "weight_block_size", [[128, 128], (128, 128)])
    setting(config, "activation_scheme", ["dynamic"], "dynamic")
    whole_powers = setting(config, "scale_fmt", ["float", "ue8m0"], "float") == "ue8m0"
    codes = stored.take("weight", [torch.float8_e4m3fn], None, None).view(torch.uint8)
    blocks = (count(extent, 128) for extent in codes.shape)
    scales = stored.take("weight_scale_inv", [*FLOATS, torch.float8_e8m0fnu], *blocks)
    return Weights("e4m3", codes, 128, scales.float().T, whole_powers=whole_powers)


READERS: dict[str, Callable[[Stored, Config], Weights]] = {
    "gptq": gptq,
    "awq": awq,
    "compressed-tensors": compressed_tensors,
    "mxfp4": mxfp4,
    "fp8": fp8,
}


def read(
    tensors: Mapping[str, Tensor], config: Config, prefix: str
) -> tuple[Weights, Tensor | None]:
    """The weights and the bias. A tensor that is left over might change them, so it is refused."""
    method = setting(config, "quant_method", [*READERS])
    stored = Stored(tensors, prefix)
    weights = READERS[method](stored, config)
    bias = stored.take("bias", FLOATS, len(weights.codes)) if stored.has("bias") else None
    for name in stored.left:
        raise refusal(name, f"a layer of {method} with this configuration has no such tensor")
    return weights, bias
