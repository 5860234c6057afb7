"""The package installs outside the checkout, with its headers and without any framework."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-index", "--no-build-isolation"]  # So any dependency would fail the install.
PROGRAM = """
import sys, heddle
assert not {"numpy", "torch"} & set(sys.modules)
import numpy
x = numpy.full((2, 3), 2, "float32")
print(heddle.__file__, heddle.gemm("y = matmul(x, w) + 1")(x=x, w=x.T).sum())
"""


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def wheel(folder):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT)
    [built] = folder.glob("heddle-*-py3-none-any.whl")
    return built


def git_url(folder):
    """A repository of the working tree, so that changes need not be committed to be tested."""
    git = ["git", f"--git-dir={folder}/heddle.git", "-c", "user.name=t", "-c", "user.email=t@t"]
    run("git", "init", "--quiet", "--bare", folder / "heddle.git")
    tree = ["python", "include", "dsl", "backends", "pyproject.toml", "README.md", "CMakeLists.txt"]
    run(*git, f"--work-tree={ROOT}", "add", *tree, cwd=ROOT)
    run(*git, f"--work-tree={ROOT}", "commit", "--quiet", "--message=Heddle", cwd=ROOT)
    return f"git+file://{folder}/heddle.git"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_installs_and_runs(source, tmp_path):
    site = tmp_path / "site"
    run(*PIP, "install", *OFFLINE, "--target", site, source(tmp_path))
    assert not [each for each in site.rglob("*") if each.is_symlink()]
    environment = os.environ | {
        "PYTHONPATH": str(site),
        "HEDDLE_CACHE_DIR": str(tmp_path / "cache"),
        "NVCC_PREPEND_FLAGS": "",  # The precompiled header would hide the installed ones.
    }
    output = run(sys.executable, "-c", PROGRAM, cwd=tmp_path, env=environment)
    assert output == f"{site}/heddle/__init__.py 52.0\n"
