"""Quantises a Hugging Face Llama to 4 bits, and compares its logits with the dequantised model's.

python examples/python/quantised_llama.py HuggingFaceTB/SmolLM2-135M-Instruct
python examples/python/quantised_llama.py    # a small model with drawn weights
"""

import argparse
import copy
import sys

import torch
from llama import model_and_tokens, worst_error
from torch import Tensor, nn

import heddle.torch

GROUP = 64
CONFIG = {"quant_method": "gptq", "checkpoint_format": "gptq_v2", "bits": 4, "group_size": GROUP}


def words_of(codes: Tensor) -> Tensor:
    """Packs each eight of a row into an int32, from the lowest bits up."""
    codes = codes.to(torch.uint8).contiguous()
    return (codes[:, ::2] | codes[:, 1::2] << 4).view(torch.int32)


def quantise(weight: Tensor) -> tuple[dict[str, Tensor], Tensor]:
    """Rounds to the nearest of 16 levels. Gives a checkpoint's tensors, and what they stand for."""
    groups = weight.float().split(GROUP, 1)
    low = torch.stack([each.amin(1) for each in groups]).clamp(max=0)
    high = torch.stack([each.amax(1) for each in groups]).clamp(min=1e-3)
    scales = ((high - low) / 15).to(weight.dtype)
    zeros = (-low / scales).round().clamp(0, 15)
    group = torch.arange(weight.shape[1]) // GROUP
    scale, zero = scales[group].T.float(), zeros[group].T
    codes = (weight / scale + zero).round().clamp(0, 15)
    tensors = {"qweight": words_of(codes).T, "qzeros": words_of(zeros), "scales": scales}
    return tensors, (codes - zero) * scale


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", nargs="?", help="a Llama on the hub, or a folder that holds one")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--dtype", choices=["bfloat16", "float16"], default="bfloat16")
    arguments = parser.parse_args()
    dtype = getattr(torch, arguments.dtype)

    torch.manual_seed(0)
    model, tokens = model_and_tokens(arguments.model)
    model, tokens = model.to(arguments.device, dtype), tokens.to(arguments.device)
    original, dequantised = model(tokens).logits, copy.deepcopy(model)
    before = after = 0
    for name, linear in list(dequantised.model.named_modules()):
        if isinstance(linear, nn.Linear):
            tensors, weight = quantise(linear.weight)
            if linear.bias is not None:
                tensors["bias"] = linear.bias
            layer = heddle.torch.QuantisedLinear(tensors, CONFIG)
            model.model.set_submodule(name, layer)
            linear.weight.copy_(weight)
            before += linear.weight.nbytes
            after += sum(each.nbytes for each in layer.buffers())
    ours, theirs = model(tokens).logits, dequantised(tokens).logits
    exact = dequantised.double()(tokens).logits

    print(f"The blocks' weights went from {before / 1e6:.1f} MB to {after / 1e6:.1f} MB.")
    print(f"Logits in {dtype} on {arguments.device}, against the dequantised model's in float64:")
    print(f"{'':24}{'Relative error':>16}{'Same best token':>18}")
    rows = {"Not quantised, PyTorch": original, "Dequantised, PyTorch": theirs, "Heddle": ours}
    for name, logits in rows.items():
        same = (logits.argmax(-1) == exact.argmax(-1)).float().mean()
        print(f"{name:24}{worst_error([logits], [exact]):16.1e}{same:18.0%}")
    if not worst_error([ours], [exact]) <= 2 * worst_error([theirs], [exact]):
        sys.exit("They do not agree.")
    print("They agree.")


if __name__ == "__main__":
    main()
