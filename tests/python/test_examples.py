"""The examples check their own results. The manual's code runs too."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def output_of(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=ROOT, check=True, text=True, stdout=subprocess.PIPE).stdout


def test_llama(device):
    assert output_of("examples/python/llama.py", "--device", device).endswith("They agree.\n")


def test_quantised_llama(device):
    output = output_of("examples/python/quantised_llama.py", "--device", device)
    assert output.endswith("They agree.\n")


def test_tensor_parallel_on_two_processes():
    torchrun = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    output = output_of(
        *torchrun, "--nproc-per-node=2", "examples/python/tensor_parallel.py", "--device=cpu"
    )
    errors = dict(re.findall(r"rank (\d): .*? by (\d\.\de.\d\d)", output))
    assert sorted(errors) == ["0", "1"]
    assert all(float(error) < 1e-5 for error in errors.values())


def test_the_manuals_code():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    x, weight, bias = (names[name] for name in ("x", "weight", "bias"))
    assert names["y"].allclose((x @ weight.T + bias).relu(), atol=1e-4)
    assert names["routed"][70:].allclose(x[names["token"][70:]] @ names["stack"][2], atol=1e-4)
    assert names["mixed"].shape == x.shape
    assert names["widened"].shape == names["projected"].shape == names["y"].shape
    assert names["nearest"][:, 0].tolist() == names["torch"].cdist(x, weight).argmin(1).tolist()
