"""Writes drawn weights as each format stores them, a word at a time and from its definition."""

from typing import NamedTuple

import torch

E2M1 = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6]).double()


class Checkpoint(NamedTuple):
    tensors: dict
    config: dict
    weight: torch.Tensor  # What they stand for: n x k, in double.


def words(rows, bits, order=None):
    """Each row in int32 words. Field i of a word, from the lowest, has its element order[i]."""
    order = order or range(32 // bits)

    def word(values):
        values = values + [0] * (len(order) - len(values))
        unsigned = sum(values[element] << (bits * field) for field, element in enumerate(order))
        return unsigned - (unsigned >> 31 << 32)

    starts = range(0, rows.shape[1], len(order))
    packed = [[word(row[start : start + len(order)]) for start in starts] for row in rows.tolist()]
    return torch.tensor(packed, dtype=torch.int32)


def pairs(codes):
    return (codes[..., ::2] + 16 * codes[..., 1::2]).to(torch.uint8)


def integers(n, k, bits, group, dtype, symmetric=False, shuffled=False):
    """Unsigned codes, scales and zeros as n x groups, each feature's group, and the weights."""
    g_idx = torch.arange(k) // (k if group == -1 else group)
    g_idx = g_idx[torch.randperm(k)] if shuffled else g_idx
    codes = torch.randint(2**bits, (n, k))
    scales = ((0.5 + torch.rand(n, int(g_idx.max()) + 1)) / 2**bits).to(dtype)
    zeros = torch.randint(2**bits, scales.shape)
    zeros[0], zeros[-1] = 0, 2**bits - 1
    if symmetric:
        zeros[:] = 2 ** (bits - 1)
    return codes, scales, zeros, g_idx.int(), (codes - zeros[:, g_idx]) * scales.double()[:, g_idx]


def gptq(n, k, bits, group, dtype, version="gptq", **how):
    codes, scales, zeros, g_idx, weight = integers(n, k, bits, group, dtype, **how)
    tensors = {
        "qweight": words(codes, bits).T.contiguous(),
        "qzeros": words((zeros.T - int(version == "gptq")) % 2**bits, bits),
        "scales": scales.T.contiguous(),
        "g_idx": g_idx,
    }
    config = {"quant_method": "gptq", "bits": bits, "group_size": group}
    config |= {"checkpoint_format": version, "desc_act": how.get("shuffled", False)}
    return Checkpoint(tensors, config, weight)


def awq(n, k, group, dtype):
    codes, scales, zeros, _, weight = integers(n, k, 4, group, dtype)
    order = [0, 2, 4, 6, 1, 3, 5, 7]
    tensors = {
        "qweight": words(codes.T, 4, order),
        "qzeros": words(zeros.T, 4, order),
        "scales": scales.T.contiguous(),
    }
    config = {"quant_method": "awq", "bits": 4, "group_size": group}
    return Checkpoint(tensors, config | {"version": "GEMM", "zero_point": True}, weight)


def compressed_config(form, **weights):
    groups = {"group_0": {"targets": ["Linear"], "weights": weights, "input_activations": None}}
    return {"quant_method": "compressed-tensors", "format": form, "config_groups": groups}


def compressed(n, k, bits, group, dtype, symmetric=False, shuffled=False):
    codes, scales, zeros, g_idx, weight = integers(n, k, bits, group, dtype, symmetric, shuffled)
    tensors = {
        "weight_packed": words(codes, bits),
        "weight_scale": scales,
        "weight_shape": torch.tensor([n, k]),
    }
    if not symmetric:
        tensors["weight_zero_point"] = words(zeros.T, bits).T.contiguous()
    if shuffled:
        tensors["weight_g_idx"] = g_idx
    config = compressed_config(
        "pack-quantized",
        type="int",
        num_bits=bits,
        symmetric=symmetric,
        strategy="channel" if group == -1 else "group",
        group_size=None if group == -1 else group,
        actorder="group" if shuffled else None,
    )
    return Checkpoint(tensors, config, weight)


def mxfp4(n, k, flat=False):
    codes = torch.randint(16, (n, k // 32, 32))
    exponents = torch.randint(120, 127, (n, k // 32), dtype=torch.uint8)
    weight = (E2M1[codes] * 2 ** (exponents.double() - 127)[..., None]).flatten(1)
    if flat:
        tensors = {"weight_packed": pairs(codes).flatten(1), "weight_scale": exponents}
        config = compressed_config("mxfp4-pack-quantized", type="float", num_bits=4, group_size=32)
        return Checkpoint(tensors, config, weight)
    tensors = {"blocks": pairs(codes), "scales": exponents}
    return Checkpoint(tensors, {"quant_method": "mxfp4"}, weight)


def fp8(n, k):
    values = (100 * torch.randn(n, k)).clamp(-448, 448).to(torch.float8_e4m3fn)
    scales = (0.5 + torch.rand((n + 127) // 128, (k + 127) // 128)) / 448
    weight = values.double() * scales[torch.arange(n) // 128][:, torch.arange(k) // 128]
    config = {"quant_method": "fp8", "fmt": "e4m3", "activation_scheme": "dynamic"}
    tensors = {"weight": values, "weight_scale_inv": scales}
    return Checkpoint(tensors, config | {"weight_block_size": [128, 128]}, weight)


def through_fp8(x, whole_powers=False):
    """DeepSeek's activations, quantised and dequantised, in double."""
    blocks = []
    for block in x.float().split(128, -1):
        scale = block.abs().max(-1, keepdim=True).values.clamp(min=1e-4) / 448
        if whole_powers:
            fraction, exponent = torch.frexp(scale)
            scale = 2.0 ** (exponent - (fraction == 0.5).int())
        blocks.append((block / scale).to(torch.float8_e4m3fn).double() * scale)
    return torch.cat(blocks, -1)
