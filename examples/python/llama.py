"""Swaps Heddle's layers into a Hugging Face Llama, and compares its logits and gradients.

python examples/python/llama.py HuggingFaceTB/SmolLM2-135M-Instruct
python examples/python/llama.py    # a small model with drawn weights
"""

import argparse
import copy
import sys
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

import heddle.torch

SENTENCE = "A heddle lifts some threads of the warp, so that the shuttle can pass under them."


class Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return heddle.torch.linear(x, self.weight, self.bias)


class GatedMlp(nn.Module):
    def __init__(self, mlp: Any) -> None:
        super().__init__()
        self.gate_proj, self.up_proj, self.down_proj = mlp.gate_proj, mlp.up_proj, mlp.down_proj

    def forward(self, x: Tensor) -> Tensor:
        weights = self.gate_proj.weight, self.up_proj.weight, self.down_proj.weight
        return heddle.torch.gated_mlp(x, *weights)


def swap_layers(model: Any) -> None:
    """The parameters and their names stay, so checkpoints and optimisers do too."""
    if model.config.mlp_bias or model.config.hidden_act != "silu":
        sys.exit("This example takes a Llama whose MLP has SiLU and no bias.")
    for layer in model.model.layers:
        layer.mlp = GatedMlp(layer.mlp)
    for module in model.modules():
        if type(module) is nn.Linear:
            module.__class__ = Linear


def heddle_loss(model: Any, tokens: Tensor) -> Tensor:
    """The loss of predicting each next token. The last has none, so it is ignored."""
    hidden = model.model(tokens).last_hidden_state
    following = nn.functional.pad(tokens[:, 1:], (0, 1), value=-100)
    return heddle.torch.linear_cross_entropy(hidden, model.lm_head.weight, following)


def original_loss(model: Any, tokens: Tensor) -> Any:
    return model(tokens, labels=tokens).loss


def exact_loss(model: Any, tokens: Tensor) -> Tensor:
    """Transformers would take the loss of a float64 model in float32."""
    return nn.functional.cross_entropy(model(tokens).logits[:, :-1].mT, tokens[:, 1:])


def results(
    model: Any, tokens: Tensor, loss_of: Callable[[Any, Tensor], Tensor]
) -> dict[str, list[Tensor]]:
    model.zero_grad()
    loss = loss_of(model, tokens)
    loss.backward()
    with torch.no_grad():
        logits = model(tokens).logits
    gradients = [parameter.grad for parameter in model.parameters()]
    return {"logits": [logits], "loss": [loss.detach()], "gradients": gradients}


def worst_error(tensors: list[Tensor], exact: list[Tensor]) -> float:
    errors = [(a.double() - b).norm() / b.norm() for a, b in zip(tensors, exact, strict=True)]
    return torch.stack(errors).max().item()


def model_and_tokens(name: str | None) -> tuple[Any, Tensor]:
    if name:
        tokens = AutoTokenizer.from_pretrained(name)(SENTENCE, return_tensors="pt").input_ids
        return LlamaForCausalLM.from_pretrained(name), tokens
    sizes = {"vocab_size": 1003, "hidden_size": 256, "intermediate_size": 688}
    config = LlamaConfig(**sizes, num_hidden_layers=2, num_attention_heads=4, num_key_value_heads=2)
    return LlamaForCausalLM(config), torch.randint(config.vocab_size, (2, 75))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", nargs="?", help="a Llama on the hub, or a folder that holds one")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--dtype", choices=["bfloat16", "float32"])
    arguments = parser.parse_args()
    dtype = getattr(
        torch, arguments.dtype or ("float32" if arguments.device == "cpu" else "bfloat16")
    )

    torch.manual_seed(0)
    model, tokens = model_and_tokens(arguments.model)
    model, tokens = model.to(arguments.device, dtype), tokens.to(arguments.device)
    exact = results(copy.deepcopy(model).double(), tokens, exact_loss)
    theirs = results(model, tokens, original_loss)
    swap_layers(model)
    with heddle.torch.precompile():
        results(model, tokens, heddle_loss)
    ours = results(model, tokens, heddle_loss)

    print(f"Relative error against float64, in {dtype} on {arguments.device}:")
    print(f"{'':12}{'PyTorch':>10}{'Heddle':>10}")
    agree = True
    for name in exact:
        allowed, found = (worst_error(each[name], exact[name]) for each in (theirs, ours))
        print(f"{name:12}{allowed:10.1e}{found:10.1e}")
        agree &= found <= 3 * allowed + 4 * torch.finfo(dtype).eps
    if not agree:
        sys.exit("They do not agree.")
    print("They agree.")


if __name__ == "__main__":
    main()
